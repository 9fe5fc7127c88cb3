#include "diagnose/link/link_inquiry.hpp"

#include "diagnose/link/other_build.hpp"
#include "findings/facts/links.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy::linking {
namespace {

Strings loader_folders(const Inventory& inventory) {
  const Variables& variables = inventory.system.settings.variables;
  Strings folders{std::string(variables.get("LD_RUN_PATH")), std::string(variables.get("LD_LIBRARY_PATH"))};
  for (const std::string& folder : inventory.configured_folders()) folders.push_back("=" + folder);
  return folders;
}

}  // namespace

LinkTools::LinkTools(const Inventory& known, ToolSettings settings)
    : inventory(known),
      cache(known.link_inputs()),
      toolchain(known.system.files, std::move(settings)),
      environment{cache, toolchain, loader_folders(known)} {}

const Surroundings& LinkInquiry::surroundings() const {
  if (surroundings_) return *surroundings_;
  const Binary* output = inventory.open(output_path());
  Surroundings& nearby = surroundings_.emplace(
      inventory, trace.machine ? machine_name(*trace.machine) : native_machine(),
      [this, output](const NearbyFile& file) {
        const auto input = cache.open(*file.path);
        const bool is_stray =
            ModuleFile(*file.path).is_tagged() || (file.path->ends_with(".o") && !settings.embedded.empty());
        return input && file.binary != output && !is_stray && (*input)->kind < InputFile::Kind::Program &&
               fit_together(trace.machine, (*input)->header()) && !is_other_build(*this, file);
      });
  const auto add = [&](const std::string& folder) {
    nearby.add(folder, 0, is_system_folder(root(folder)) ? Zone::Searched : Zone::Own);
  };
  std::ranges::for_each(trace.search_folders, add);
  nearby.pc_folders = settings.pc_folders;
  Strings archives;
  for (const Input& input : trace.inputs) {
    const std::string folder(directory_of(input.path));
    if (!input.named.origin) continue;
    add(folder);
    if (input.file->kind != InputFile::Kind::Archive) continue;
    add_once(archives, root(input.path));
    nearby.add(join_path(folder, "cmake"), 1, Zone::Own);
    for (const char* below : {"pkgconfig", "../share/pkgconfig"})
      add_once(nearby.pc_folders, root(join_path(folder, below)));
  }
  if (!settings.build_tree.empty()) nearby.add(settings.build_tree, FolderIndex::kWholeTree, Zone::Own);
  // What lies where `ldwhy flags` happens to be run has nothing to do with a package.
  if (const std::string here = trace.command.locate("."); settings.embedded.empty()) {
    add(here);
    if (!is_common_ground(root(here), inventory.system) && !is_system_folder(root(here)))
      nearby.add(here, Surroundings::kNearDepth, Zone::Own);
  }
  for (const std::string& archive : archives) {
    for (const DeclaredLibrary& library : nearby.pkg_config().declared_by(archive))
      std::ranges::for_each(library.folders, add);
  }
  return nearby;
}

Finding LinkInquiry::finding(Cause cause, Fact message, std::string_view root, Severity severity) const {
  return {.severity = severity,
          .cause = cause,
          .message = std::move(message),
          .object = files.shown(output_path()),
          .root = format("{} {}", output_path(), root)};
}

const Input& LinkInquiry::named_input(const Input& input) const {
  const Input* named = &input;
  for (const Input& earlier : trace.inputs) {
    if (earlier.script.empty()) named = &earlier;
    if (&earlier == &input) break;
  }
  return *named;
}

std::string LinkInquiry::spelling(const Input& input) const {
  const Input& named = named_input(input);
  return named.named.kind == NamedInput::Kind::Library ? named.named.spelling()
                                                       : std::string(base_name(named.path));
}

bool LinkInquiry::is_fully_static() const {
  const std::vector<NamedInput>& inputs = trace.line().inputs;
  return !inputs.empty() && inputs.front().mode.static_only && inputs.back().mode.static_only;
}

bool has_code(const LinkTrace& trace, ObjectFile::Code code) {
  return std::ranges::any_of(trace.units,
                             [&](const Unit& unit) { return unit.object && unit.object->code == code; });
}

File file_of(const Unit* unit) { return unit ? unit->input->path : "--require-defined"; }

Fact name_of(const Unit* unit) {
  return fact::unit(unit && unit->member ? unit->member->name : "", file_of(unit));
}

SymbolList symbols_of(const References& references) {
  SymbolList names;
  NameSet seen;
  for (const OpenReference& reference : references) {
    if (seen.insert(reference.symbol).second) names.push_back(reference.symbol);
  }
  return names;
}

Symbols mention(const References& references) {
  return {references[0].symbol, symbols_of(references).size()};
}

void add_users(const References& references, Finding& finding) {
  for (const std::string_view symbol : symbols_of(references)) {
    const std::string_view name = without_version(symbol);
    finding.symbols.push_back(
        {std::string(name), std::string(symbol.substr(std::min(name.size() + 1, symbol.size())))});
  }
  Facts users;
  std::unordered_set<const Unit*> seen;
  for (const OpenReference& reference : references) {
    if (seen.insert(reference.user).second) users.push_back(name_of(reference.user));
  }
  const Unit* user = users.size() == 1 ? references[0].user : nullptr;
  const bool is_pulled = user && user->member && user->pulled_by;
  if (!users.empty())
    finding.add(fact::used_by(finding.symbols.size(), users, is_pulled ? name_of(user->pulled_by) : Fact(),
                              is_pulled ? user->pulled_for : ""));
}

References take_references(References& references, const std::function<bool(const OpenReference&)>& test) {
  NameSet symbols;
  for (const OpenReference& reference : references) {
    if (test(reference)) symbols.insert(reference.symbol);
  }
  const auto is_taken = [&](const OpenReference& reference) { return symbols.contains(reference.symbol); };
  References taken;
  std::ranges::copy_if(references, std::back_inserter(taken), is_taken);
  std::erase_if(references, is_taken);
  return taken;
}

bool is_system_folder(std::string_view real_path) {
  return real_path.starts_with("/lib") || real_path.starts_with("/usr/lib") ||
         (real_path.starts_with("/usr/") && contains(real_path, "-linux-"));
}

}  // namespace ldwhy::linking
