#include "diagnose/elf/clashes.hpp"
#include "diagnose/elf/trial/alteration.hpp"
#include "findings/facts/clashes.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/qt.hpp"
#include "knowledge/system_libraries.hpp"
#include "loader/simulate.hpp"
#include "python/package_tool.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// A library or plugin of one installation of Qt, in a process that has the QtCore of another.
namespace ldwhy {
namespace {

// From lib/qt5/plugins/platforms up to lib.
constexpr int kDepthOfPlugins = 4;

bool is_plugin(const LoadedObject& object) {
  return !object.path.empty() && object.binary->find_export(HashedName(kQtPluginEntry));
}

struct Mixture {
  const LoadedObject* part = nullptr;
  const LoadedObject* core = nullptr;
  std::string home{};  // The QtCore that the part came with. Empty if the part is itself a second QtCore.
  const LoadedObject* opened = &first_in_chain(*part);  // What brought it to that core.

  bool is_of_stray_plugin() const { return is_plugin(*opened) && (home.empty() || opened == part); }
};

// What is known to have come of the process.
enum class Trouble : uint8_t { None, Crash, Refusal };

// The nearest file of the core's name, which tells the part's installation.
std::string home_of(const FileTree& files, const LoadedObject& part, const LoadedObject& core) {
  const std::string_view name = base_name(core.path);
  std::string folder = files.real_folder_of(part.path);
  for (int left = is_plugin(part) ? kDepthOfPlugins : 0; left >= 0; --left) {
    for (const std::string& place : {folder, join_path(folder, "lib")}) {
      if (std::string path = join_path(place, name); files.exists(path)) return path;
    }
    folder = std::string(directory_of(folder));
    if (folder.empty() || folder == "/") break;
  }
  return "";
}

bool is_mixed_with(const Process& process, const Mixture& mixture, Trouble trouble) {
  const Binary* home = mixture.home.empty() ? nullptr : process.system.open(mixture.home).or_empty();
  if (!home || home == mixture.core->binary || home->bytes() == mixture.core->binary->bytes()) return false;
  // Two builds of one release may differ in their private names.
  if (trouble == Trouble::Refusal) return has(process.faults, mixture.part, &Fault::object);
  const bool has_crashed = trouble == Trouble::Crash;
  const std::string_view release = qt_release_in(home->bytes());
  const std::string_view running = qt_release_in(mixture.core->binary->bytes());
  const bool are_known = !release.empty() && !running.empty();
  if (are_known ? release == running : !has_crashed) return false;
  // Before 5.6 nothing shows which interfaces are private.
  if (mixture.core->binary->versions().empty()) return has_crashed;
  return std::ranges::any_of(mixture.part->binary->version_needs(),
                             [](const VersionNeed& need) { return is_private_to_qt(need.name); });
}

// Two packages may each keep a Qt to themselves. It goes wrong once one file is linked to both, or one Qt
// opens a plugin of the other.
std::optional<Mixture> meeting_of(const Process& process, const std::vector<const LoadedObject*>& cores) {
  for (const LoadedObject* object : process.load_order) {
    if (&first_in_chain(*object) != object) continue;
    std::vector<const LoadedObject*> met;
    if (is_plugin(*object) && object->first_request && has(cores, object->first_request->requester))
      met.push_back(object->first_request->requester);
    for (const LoadedObject* library : dependency_closure(*object)) {
      if (has(cores, library)) add_once(met, library);
    }
    if (met.size() > 1) return Mixture{met[1], met[0], "", object};
  }
  return std::nullopt;
}

std::optional<Mixture> mixture_in(const Process& process, Trouble trouble) {
  std::vector<const LoadedObject*> cores;
  for (const LoadedObject* object : process.load_order) {
    if (is_qt_core(object->path)) cores.push_back(object);
  }
  if (cores.empty()) return std::nullopt;
  if (auto meeting = cores.size() > 1 ? meeting_of(process, cores) : std::nullopt) return meeting;
  for (const LoadedObject* object : process.load_order) {
    if (!is_qt_library(object->path) && !is_plugin(*object)) continue;
    for (const LoadedObject* core : cores) {
      if (object == core || !has(dependency_closure(*object), core)) continue;
      Mixture mixture{object, core, home_of(process.system.files, *object, *core)};
      if (is_mixed_with(process, mixture, trouble)) return mixture;
    }
  }
  return std::nullopt;
}

// Takes the folders that hold `path` off a list in a variable. Returns the first, and what is left.
std::pair<std::string, std::string> without_folder_of(const LoadInquiry& inquiry, std::string_view variable,
                                                      const std::string& path) {
  const std::string real = inquiry.files.real_folder_of(path);
  std::string dropped;
  Strings kept;
  for (const std::string_view entry :
       tokens(inquiry.inventory.system.settings.variables.get(variable), ":")) {
    const std::string folder = inquiry.root(std::string(entry));
    if (real != folder && (variable == "LD_LIBRARY_PATH" || !is_within(real, folder))) {
      kept.emplace_back(entry);
    } else if (dropped.empty()) {
      dropped = entry;
    }
  }
  return {dropped, join(kept, ":")};
}

void cure_plugin_path(const LoadInquiry& inquiry, const Mixture& mixture, Finding& finding) {
  const LoadedObject& plugin = *mixture.opened;
  const Owner package = inquiry.owner(plugin.path);
  const std::string lighter =
      package && package->is_wheel() ? build_without(package->name, mixture.part->path) : "";
  if (!lighter.empty()) {
    const PackageTool tool(inquiry.inventory.system, *package);
    finding.add(remedy::install_lighter_build(package, lighter)
                    .run(format("{} && {}", tool.uninstall({package->name}),
                                tool.install({format("{}=={}", lighter, package->version)}))));
  }
  for (const std::string_view variable : kQtPathVariables) {
    const auto [folder, rest] = without_folder_of(inquiry, variable, plugin.path);
    if (!folder.empty())
      finding.add(
          remedy::take_off_variable(folder, variable).run(format("{}={}", variable, shell_quoted(rest))));
  }
  finding.add(remedy::use_plugins_of_own_qt(inquiry.shown(mixture.core->path)));
}

// Adds the first value of LD_LIBRARY_PATH with which the model has one Qt, and no new fault.
void cure_library_path(const LoadInquiry& inquiry, const Scenario& scenario, const Mixture& mixture,
                       Finding& finding) {
  const TargetSystem& system = inquiry.inventory.system;
  std::vector<std::pair<Remedy, std::string>> ways;
  for (const LoadedObject* object : {mixture.part, mixture.core}) {
    const auto [folder, rest] = without_folder_of(inquiry, "LD_LIBRARY_PATH", object->path);
    if (!folder.empty()) ways.emplace_back(remedy::take_off_library_path(folder), rest);
  }
  const std::string_view present = system.settings.variables.get("LD_LIBRARY_PATH");
  for (const std::string& core : {mixture.core->path, mixture.home}) {
    if (core.empty()) continue;
    const std::string folder = inquiry.files.real_folder_of(core);
    ways.emplace_back(remedy::take_qt_from(inquiry.shown(folder)),
                      present.empty() ? folder : format("{}:{}", folder, present));
  }
  for (const auto& [advice, value] : ways) {
    const AlteredSystem changed(system, {.variables = {{"LD_LIBRARY_PATH", value}}});
    const auto process = simulate(changed.system(), scenario);
    if (process->faults.size() <= inquiry.process.faults.size() && !mixture_in(*process, Trouble::Crash))
      return finding.add(advice.run("LD_LIBRARY_PATH=" + shell_quoted(value)));
  }
}

Fact describe_part(const LoadInquiry& inquiry, const LoadedObject& part, const LoadedObject& opened,
                   const Binary& its_core) {
  return fact::qt_part_is(inquiry.describe(part.path), qt_release_in(its_core.bytes()),
                          &opened == &part ? File("") : inquiry.shown(opened.path));
}

Finding describe(const LoadInquiry& inquiry, const Scenario& scenario, const Mixture& mixture) {
  const auto& [part, core, home, opened] = mixture;
  const bool is_second_core = home.empty();
  Finding finding = is_second_core
                        ? inquiry.warning(Cause::DuplicateRuntime, *opened,
                                          fact::brings_second_qt(opened->path, part->path, core->path))
                        : inquiry.warning(Cause::WrongCopy, *part, fact::mixes_qt(part->path, core->path));
  finding.root = inquiry.root(core->path);
  finding.confidence = Confidence::Likely;
  finding.evidence = {
      describe_part(inquiry, *part, *opened,
                    is_second_core ? *part->binary : inquiry.inventory.system.open_named(home)),
      describe_part(inquiry, *core, first_in_chain(*core), *core->binary)};
  if (mixture.is_of_stray_plugin()) {
    cure_plugin_path(inquiry, mixture, finding);
  } else {
    cure_library_path(inquiry, scenario, mixture, finding);
    const std::string own = join_path(directory_of(core->path), base_name(part->path));
    finding.add(is_second_core ? remedy::rebuild_users_against(part->path, core->path)
                : inquiry.files.exists(own)
                    ? remedy::load_part_of_own_qt(inquiry.shown(own), inquiry.shown(part->path))
                    : remedy::complete_qt(part->path, inquiry.shown(core->path),
                                          qt_release_in(core->binary->bytes())));
  }
  return finding;
}

}  // namespace

void find_mixed_qt(const LoadInquiry& inquiry, const Scenario& scenario, bool has_crashed,
                   Findings& findings) {
  const bool is_refused = has_error(findings);
  const auto mixture = mixture_in(inquiry.process, is_refused    ? Trouble::Refusal
                                                   : has_crashed ? Trouble::Crash
                                                                 : Trouble::None);
  if (!mixture || (is_refused && !mixture->is_of_stray_plugin())) return;
  Finding mixed = describe(inquiry, scenario, *mixture);
  if (!is_refused) {
    if (!mixture->home.empty()) mixed.add(fact::qt_parts_must_match());
    return findings.push_back(std::move(mixed));
  }
  // No other copy of a library is the cure for a plugin that was never meant for this Qt.
  for (Finding& finding : findings) {
    if (finding.object != mixed.object || finding.lacking == Lacking::Library) continue;
    finding.cause = mixed.cause;
    finding.message = mixed.message;
    finding.evidence = mixed.evidence;
    finding.remedies = mixed.remedies;
    finding.root = mixed.root;
    finding.sought.clear();
    finding.edits.clear();
  }
}

}  // namespace ldwhy
