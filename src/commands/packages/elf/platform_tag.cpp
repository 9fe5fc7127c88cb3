#include "commands/packages/platform_tag.hpp"

#include <set>

#include "commands/packages/elf/platform_policy.hpp"
#include "inventory/export_index.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/system_libraries.hpp"
#include "loader/elf/elf_system.hpp"
#include "loader/simulate.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

// A wheel must keep every tag that it bears, so of each C library the oldest counts.
std::vector<PlatformPolicy> strictest_policies(const std::vector<std::string>& tags) {
  std::vector<PlatformPolicy> policies;
  for (const std::string& tag : tags) {
    const auto policy = PlatformPolicy::of_tag(tag);
    if (!policy) continue;
    const auto rival = std::ranges::find_if(policies, [&](const PlatformPolicy& known) {
      return known.libc == policy->libc && known.machine == policy->machine;
    });
    if (rival == policies.end()) {
      policies.push_back(*policy);
    } else if (policy->glibc_minor < rival->glibc_minor) {
      *rival = *policy;
    }
  }
  return policies;
}

struct NativeFile {
  Target* target;
  std::string path;
  const Image* image;

  std::string_view name() const { return base_name(path); }
};

struct ImportedSymbol {
  std::string_view name;
  const Version* version;
  bool is_required;  // Neither weak, nor defined by the file itself.
};

// The symbols that it takes from other files, where `is_wanted(import)` holds.
template <class Predicate>
std::vector<SymbolName> imports_where(const Image& image, const Predicate& is_wanted) {
  const auto collect = [&] {
    std::set<uint32_t> indices;
    for (const Reference& reference : image.references(ReferenceFilter::ThatCanFail).list)
      indices.insert(reference.symbol);
    std::vector<SymbolName> symbols;
    for (const uint32_t index : indices) {
      const Symbol symbol = image.dynamic->symbols.at(index);
      const std::string_view name = image.dynamic->symbols.name(symbol);
      const Version* version = image.dynamic->versions.of_symbol(index);
      if (!is_wanted(ImportedSymbol{name, version, !symbol.is_defined() && symbol.binding != STB_WEAK}))
        continue;
      symbols.push_back({std::string(name), demangle(name), std::string(version ? version->name : "")});
    }
    return symbols;
  };
  return image.architecture ? unless_damaged(collect) : std::vector<SymbolName>();
}

// One wheel against one tag.
class TagAudit {
 public:
  TagAudit(const OpenPackage& wheel, const Checker& checker, PlatformPolicy policy)
      : wheel_(wheel), checker_(checker), policy_(std::move(policy)), owners_(*wheel.files) {
    for (const std::string& member : wheel.members) bundled_.insert(base_name(member));
  }

  void run(std::vector<NativeFile> files) {
    const auto is_foreign = [&](const NativeFile& file) {
      return file.image->architecture && file.image->architecture->name != policy_.machine;
    };
    // Beside files for the tag's machine, those for another are helpers or test data.
    if (std::ranges::all_of(files, is_foreign)) {
      for (const NativeFile& file : files) report_machine(file);
      return;
    }
    if (!policy_.libc) return;
    std::erase_if(files, is_foreign);
    for (const NativeFile& file : files) check_processor(file);
    std::erase_if(files, [](const NativeFile& file) { return !file.image->dynamic; });
    for (const NativeFile& file : files) bundled_.insert(file.image->dynamic->soname);
    discount_unreached_copies(files);
    for (const NativeFile& file : files) {
      for (const Finding& finding : file.target->findings) {
        if (finding.cause == Cause::Assumption) left_to_requirements_.insert(finding.missing);
      }
      for (const Version* version : forbidden_versions(file)) forbidden_anywhere_.insert(version->name);
    }
    for (const NativeFile& file : files) {
      if (linked_libc(*file.image).value_or(*policy_.libc) != policy_.libc) {
        report_libc(file);
        continue;
      }
      check_versions(file);
      check_libraries(file);
      check_symbols(file);
    }
  }

 private:
  std::unique_ptr<Process> process_of(const NativeFile& file) const {
    return simulate(checker_.system(), checker_.plan_for(file.path, Depth::Scan).scenario);
  }

  // A copy in the wheel does not count where this system's answers every request for it.
  void discount_unreached_copies(const std::vector<NativeFile>& files) {
    std::set<std::string_view> reached;
    for (const NativeFile& file : files) {
      std::unique_ptr<Process> process;
      for (const Dependency& dependency : file.image->dynamic->dependencies) {
        const std::string_view name = dependency.name;
        if (!bundled_.contains(name) || reached.contains(name)) continue;
        if (!process) process = process_of(file);
        const LoadedObject* answer = process->find_by_name(name);
        // What nothing answers has a finding of its own.
        if (!answer || wheel_holding(answer->path) || is_within(answer->path, wheel_.folder)) {
          reached.insert(name);
        } else {
          unreached_.insert(name);
        }
      }
    }
    std::erase_if(unreached_,
                  [&](std::string_view name) { return reached.contains(name) || may_be_preloaded(name); });
    for (const std::string_view name : unreached_) bundled_.erase(name);
  }

  bool may_be_preloaded(std::string_view library) const {
    return std::ranges::any_of(wheel_.members, [&](const std::string& member) {
      return member.ends_with(".py") &&
             contains(wheel_.files->read(member)->bytes, library.substr(0, library.find(".so")));
    });
  }

  Finding& report(const NativeFile& file, std::string_view fault, std::string message) const {
    return file.target->findings.emplace_back(Finding{.cause = Cause::PlatformTag,
                                                      .message = std::move(message),
                                                      .object = file.target->path,
                                                      .chain = {file.target->path},
                                                      .root = format("{} {}", policy_.tag, fault)});
  }

  void report_machine(const NativeFile& file) const {
    const std::string_view machine = file.image->architecture->name;
    report(file, "machine",
           format("{} is for {}, but the wheel is tagged {}", file.name(), machine, policy_.tag))
        .fixes = {{format("build it for {}, or tag the wheel for {}", policy_.machine, machine)}};
  }

  void report_libc(const NativeFile& file) const {
    const bool is_musl = policy_.libc == Libc::Glibc;
    Finding& finding = report(file, "libc",
                              format("{} is linked to {}, but the wheel is tagged {}", file.name(),
                                     is_musl ? "musl" : "glibc", policy_.tag));
    finding.fixes = {{format("build it in the {} image", policy_.tag)},
                     {format("tag the wheel {}", is_musl ? "musllinux" : "manylinux")}};
  }

  // Highest first.
  std::vector<const Version*> forbidden_versions(const NativeFile& file) const {
    std::vector<const Version*> versions;
    for (const Version& version : file.image->dynamic->versions.needed()) {
      if (version.weak || bundled_.contains(version.file) || !policy_.allows_library(version.file)) continue;
      // Every loader has this version, and auditwheel does not hold it against a wheel.
      if (version.name == "GLIBC_PRIVATE" && version.file.starts_with("ld")) continue;
      if (!policy_.allows_version(version.name)) versions.push_back(&version);
    }
    std::ranges::stable_sort(versions, [](const Version* left, const Version* right) {
      return compare_naturally(left->name, right->name) > 0;
    });
    return versions;
  }

  void check_versions(const NativeFile& file) const {
    const auto versions = forbidden_versions(file);
    if (versions.empty()) return;
    std::vector<std::string> highest;
    std::vector<std::string> evidence;
    std::vector<SymbolName> symbols;
    std::set<std::string> ceilings;
    for (const Version* version : versions) {
      const std::string ceiling = policy_.ceiling_for(version->name);
      if (ceilings.insert(ceiling).second) highest.emplace_back(version->name);
      const auto askers =
          imports_where(*file.image, [&](const ImportedSymbol& import) { return import.version == version; });
      std::vector<std::string> names;
      for (const SymbolName& symbol : askers) add_once(names, demangle_name_only(symbol.name));
      if (!names.empty()) evidence.push_back(format("{} is asked for by {}.", version->name, list_of(names)));
      append(symbols, askers);
    }
    Finding& finding =
        report(file, "versions",
               format("{} needs {}, which {} does not allow", file.name(), list_of(highest), policy_.tag));
    ceilings.erase("");
    if (!ceilings.empty()) {
      evidence.insert(evidence.begin(), format("pip installs it on systems that go up to {} only.",
                                               list_of({ceilings.begin(), ceilings.end()})));
    }
    finding.missing = highest[0];
    finding.symbols = std::move(symbols);
    finding.evidence = std::move(evidence);
    finding.fixes = {{format("build the wheel in the {} image", policy_.tag)}};
    std::optional<PlatformPolicy> fitting = policy_;
    for (const std::string_view version : forbidden_anywhere_) {
      if (fitting) fitting = fitting->first_allowing(version);
    }
    if (fitting)
      finding.fixes.push_back({format("tag it {}, the oldest that allows its versions", fitting->tag)});
  }

  void check_libraries(const NativeFile& file) const {
    std::vector<std::string> outside;
    for (const auto& [name, kind] : file.image->dynamic->dependencies) {
      const bool is_bundled = !is_absolute(name) && bundled_.contains(base_name(name));
      if (left_to_requirements_.contains(std::string(name))) continue;  // That has its note already.
      if (kind == Dependency::Kind::Needed && !is_bundled && !policy_.allows_library(name))
        add_once(outside, name);
    }
    if (outside.empty()) return;
    const auto process = process_of(file);
    for (const std::string& name : outside) {
      const LoadedObject* answer = process->find_by_name(name);
      if (is_gpu_driver(name)) {
        excuse(file, name, "the GPU's driver");
      } else if (const auto package = answer ? wheel_holding(answer->path) : std::nullopt) {
        excuse(file, name, "the " + package->describe());
      } else if (answer && looks_in_requirement(file, name)) {
        excuse(file, name, "a requirement that is not here, where its run path leads");
      } else {
        report_library(file, name, answer);
      }
    }
  }

  std::optional<Package> wheel_holding(const std::string& path) const {
    for (const Package& package : owners_.in_environment(path)) {
      if (package.manager == Package::Manager::Pip) return package;
    }
    return std::nullopt;
  }

  // Then a copy on this system only stands in for the one that would be installed beside the wheel.
  bool looks_in_requirement(const NativeFile& file, std::string_view name) const {
    const auto package = wheel_holding(file.path);
    if (!package || is_toolchain_runtime(name) || find_system_library(name) ||
        requirements_of(*wheel_.files, *package).empty()) {
      return false;
    }
    return std::ranges::any_of(tokens(file.image->dynamic->run_path(), ":"), [&](std::string_view entry) {
      const std::string origin(directory_of(file.path));
      const std::string folder =
          without_dots(replace_all(replace_all(entry, "${ORIGIN}", origin), "$ORIGIN", origin));
      return contains(entry, "/..") && is_within(folder, wheel_.folder) && !wheel_.files->exists(folder);
    });
  }

  void excuse(const NativeFile& file, std::string_view name, std::string_view source) const {
    report(file, name, format("{} is outside {}, and comes with {}", name, policy_.tag, source)).severity =
        Severity::Note;
  }

  // `answer` is the copy that this system has, if any.
  void report_library(const NativeFile& file, std::string_view name, const LoadedObject* answer) const {
    const bool is_held = unreached_.contains(name);
    Finding& finding =
        report(file, name,
               format("{} needs {}, which {} does not provide and {}", file.name(), name, policy_.tag,
                      is_held ? "no run path finds in the wheel" : "the wheel does not hold"));
    finding.missing = name;
    if (answer) {
      finding.symbols = imports_where(
          *file.image, [&](const ImportedSymbol& import) { return exports(*answer->binary, import.name); });
      finding.evidence.push_back(format("Here it is found as {}; other systems need not have it.",
                                        wheel_.files->shown(answer->path)));
    }
    if (library_stem(name) == "python" || library_stem(name) == "python3") {
      finding.fixes = {
          {"do not link to libpython: the interpreter supplies its symbols (in CMake, Python::Module)"}};
    } else if (is_held) {
      finding.fixes = {{format("link it with a run path from $ORIGIN to the wheel's {}", name)}};
    } else if (answer && finding.symbols.empty()) {
      finding.fixes = {{format("it uses no symbol of {}: link it with -Wl,--as-needed", name)}};
    } else {
      finding.fixes = {{"bundle it in the wheel", "auditwheel repair " + shell_quoted(wheel_.archive)},
                       {"link it statically, or require a package that provides it"}};
    }
  }

  void check_symbols(const NativeFile& file) const {
    for (const std::string_view library : {"libz.so.1", "libm.so.6", "libpthread.so.0", "libc.so.6"}) {
      if (!file.image->dynamic->needs(library) || bundled_.contains(library)) continue;
      auto symbols = imports_where(*file.image, [&](const ImportedSymbol& import) {
        const Version* version = import.version;
        return import.is_required && !policy_.allows_symbol(library, import.name) &&
               (!version || (version->file == library && policy_.allows_version(version->name)));
      });
      if (symbols.empty()) continue;
      Finding& finding = report(file, library,
                                format("{} uses {}, which not every {} of {} exports", file.name(),
                                       symbols[0].name, library, policy_.tag));
      finding.missing = library;
      finding.symbols = std::move(symbols);
      finding.fixes = {
          {format("do without {}, or build the wheel for a newer tag", finding.symbols[0].name)}};
    }
  }

  void check_processor(const NativeFile& file) const {
    const auto level = std::bit_width(file.image->notes.x86_levels_needed);
    if (level <= 1) return;
    report(file, "processor",
           format("{} is marked as needing x86-64-v{}, and {} promises any x86-64 processor", file.name(),
                  level, policy_.tag))
        .fixes = {{"compile it with -march=x86-64, and choose faster code at run time"}};
  }

  const OpenPackage& wheel_;
  const Checker& checker_;
  PlatformPolicy policy_;
  Owners owners_;
  std::set<std::string_view> bundled_;
  std::set<std::string_view> unreached_;
  std::set<std::string> left_to_requirements_;
  std::set<std::string_view> forbidden_anywhere_;
};

// An extension module is tied to one platform, whatever else may lie in a pure wheel.
void warn_of_extensions_in_pure_wheel(const std::vector<NativeFile>& files) {
  for (const NativeFile& file : files) {
    if (!contains(file.name(), ".cpython-") && !contains(file.name(), ".abi3.")) continue;
    file.target->findings.push_back(
        {.severity = Severity::Warning,
         .cause = Cause::PlatformTag,
         .message =
             format("{} is an extension module, but the wheel is tagged for any platform", file.name()),
         .object = file.target->path,
         .fixes =
             {{"declare the extension to the build backend, so that it tags the wheel for this platform"}},
         .root = "any"});
  }
}

}  // namespace

void hold_to_platform_tags(const OpenPackage& wheel, const Checker& checker, std::vector<Target>& targets) {
  std::vector<NativeFile> files;
  for (Target& target : targets) {
    std::string path = wheel.files->from_user_path(target.path);
    const Image* image = *elf_of(checker.system()).images.open(path);
    if (image && image->elf) files.push_back({&target, std::move(path), image});
  }
  if (has(wheel.platform_tags, "any")) warn_of_extensions_in_pure_wheel(files);
  for (PlatformPolicy& policy : strictest_policies(wheel.platform_tags)) {
    TagAudit(wheel, checker, std::move(policy)).run(files);
  }
}

}  // namespace ldwhy
