#include <set>

#include "commands/packages/elf/platform_policy.hpp"
#include "commands/packages/package_report.hpp"
#include "commands/packages/python_tag.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/packages.hpp"
#include "findings/facts/python.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/system_libraries.hpp"
#include "loader/elf/elf_system.hpp"
#include "loader/simulate.hpp"
#include "python/metadata.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

struct NativeFile {
  Target* target;
  std::string path;
  const Image* image;
};

std::vector<SymbolName> imports_where(const Binary& binary,
                                      const std::function<bool(const Import&)>& is_wanted) {
  std::vector<SymbolName> symbols;
  std::set<std::pair<std::string_view, std::string_view>> seen;
  binary.for_each_import([&](const Import& import) {
    if (is_wanted(import) && seen.emplace(import.name, import.version).second)
      symbols.push_back({std::string(import.name), std::string(import.version)});
  });
  return symbols;
}

// One wheel against one tag.
class TagAudit {
 public:
  TagAudit(const OpenPackage& wheel, const Checker& checker, PlatformPolicy policy)
      : wheel_(wheel), checker_(checker), policy_(std::move(policy)) {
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
    std::erase_if(files, is_foreign);
    for (const NativeFile& file : files) {
      if (!is_for_other_libc(file)) check_module_name(file);
    }
    if (!policy_.libc) return;
    for (const NativeFile& file : files) check_processor(file);
    std::erase_if(files, [](const NativeFile& file) { return !file.image->dynamic; });
    for (const NativeFile& file : files) bundled_.insert(file.image->dynamic->soname);
    discount_unreached_copies(files);
    for (const NativeFile& file : files) {
      for (const Finding& finding : file.target->findings) {
        if (finding.cause == Cause::Assumption) left_to_requirements_.insert(finding.missing);
      }
      for (const VersionNeed& version : forbidden_versions(file)) forbidden_anywhere_.insert(version.name);
    }
    for (const NativeFile& file : files) {
      if (is_for_other_libc(file)) {
        report_libc(file);
        continue;
      }
      check_versions(file);
      check_libraries(file);
      check_symbols(file);
      if (wheel_.stand_in && wheel_.stand_in->libc == policy_.libc) check_unversioned_symbols(file);
    }
  }

 private:
  bool is_for_other_libc(const NativeFile& file) const {
    return policy_.libc && linked_libc(*file.image).value_or(*policy_.libc) != policy_.libc;
  }

  std::unique_ptr<Process> process_of(const NativeFile& file) const {
    return simulate(checker_.system(), checker_.plan_for(file.path, Depth::Scan).scenario);
  }

  // A copy in the wheel does not count where this system's answers every request for it.
  void discount_unreached_copies(const std::vector<NativeFile>& files) {
    std::set<std::string_view> reached;
    for (const NativeFile& file : files) {
      std::unique_ptr<Process> process;
      for (const ElfDependency& dependency : file.image->dynamic->dependencies) {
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

  Finding& report(const NativeFile& file, std::string_view fault, Fact message) const {
    return file.target->findings.emplace_back(Finding{.cause = Cause::PlatformTag,
                                                      .message = std::move(message),
                                                      .object = file.target->path,
                                                      .chain = {file.target->path},
                                                      .root = format("{} {}", policy_.tag, fault)});
  }

  void report_machine(const NativeFile& file) const {
    const std::string_view machine = file.image->architecture->name;
    report(file, "machine", fact::belies_tag(file.path, false, machine, policy_.tag))
        .add(remedy::build_for_tag(policy_.machine, machine));
  }

  void report_libc(const NativeFile& file) const {
    const bool is_musl = policy_.libc == Libc::Glibc;
    report(file, "libc", fact::belies_tag(file.path, true, is_musl ? "musl" : "glibc", policy_.tag))
        .remedies = {remedy::build_in_image(policy_.tag),
                     remedy::retag(is_musl ? "musllinux" : "manylinux", false)};
  }

  // The word that the tag's Pythons have in their suffix, and this module has another for.
  std::string_view word_lacking_in(const ModuleFile& module) const {
    const auto words = split(module.tag, "-");  // cpython-312-aarch64-linux-gnu
    const std::string_view processor = split(triplet_of(policy_.machine), "-")[0];
    if (words.size() != 5 || words[0] != "cpython" || processor.empty()) return "";
    if (words[2] != processor) return processor;
    if (!policy_.libc || module.c_library().empty()) return "";
    const std::string_view c_library = policy_.libc == Libc::Musl ? "musl" : "gnu";
    return module.c_library() == c_library ? "" : c_library;
  }

  // A cross build that takes its suffix from the Python that runs it.
  void check_module_name(const NativeFile& file) const {
    const ModuleFile module(file.path);
    const std::string_view lacking = word_lacking_in(module);
    if (lacking.empty() || !has_init_function(*file.image, imported_name(*wheel_.files, file.path)) ||
        has(file.target->findings, Cause::PythonMismatch, &Finding::cause))
      return;
    const std::string stem = join_path(directory_of(file.path), module.module) + '.';
    const auto serves_instead = [&](const std::string& member) {
      return member.starts_with(stem) && member.ends_with(".so") &&
             word_lacking_in(ModuleFile(member)).empty();
    };
    if (std::ranges::any_of(wheel_.members, serves_instead)) return;
    Finding& finding =
        report(file, module.tag, fact::is_named_for_other_platform(file.path, module.tag, policy_.tag));
    if (has(wheel_.members, stem + "py")) finding.severity = Severity::Warning;
    finding.add(remedy::name_module_for(lacking));
  }

  // Highest first.
  std::vector<VersionNeed> forbidden_versions(const NativeFile& file) const {
    std::vector<VersionNeed> versions = file.image->version_needs();
    std::erase_if(versions, [&](const VersionNeed& version) {
      // Every loader has this version, and auditwheel does not hold it against a wheel.
      if (version.name == "GLIBC_PRIVATE" && version.library.starts_with("ld")) return true;
      return version.is_weak || bundled_.contains(version.library) ||
             !policy_.allows_library(version.library) || policy_.allows_version(version.name);
    });
    std::ranges::stable_sort(versions, [](const VersionNeed& left, const VersionNeed& right) {
      return compare_naturally(left.name, right.name) > 0;
    });
    return versions;
  }

  void check_versions(const NativeFile& file) const {
    const auto versions = forbidden_versions(file);
    if (versions.empty()) return;
    Strings highest;
    std::set<std::string> ceilings;
    for (const VersionNeed& version : versions) {
      if (ceilings.insert(policy_.ceiling_for(version.name)).second) highest.emplace_back(version.name);
    }
    Finding& finding = report(file, "versions", fact::tag_forbids_versions(file.path, highest, policy_.tag));
    finding.missing = highest[0];
    ceilings.erase("");
    if (!ceilings.empty()) finding.add(fact::tag_goes_up_to({ceilings.begin(), ceilings.end()}));
    for (const VersionNeed& version : versions) {
      const auto askers = imports_where(*file.image, [&](const Import& import) {
        return import.version == version.name && import.library == version.library;
      });
      Strings names;
      for (const SymbolName& symbol : askers) add_once(names, demangle_name_only(symbol.name));
      if (!names.empty()) finding.add(fact::is_asked_for_by(version.name, names));
      append(finding.symbols, askers);
    }
    finding.add(remedy::build_in_image(policy_.tag));
    std::optional<PlatformPolicy> fitting = policy_;
    for (const std::string_view version : forbidden_anywhere_) {
      if (fitting) fitting = fitting->first_allowing(version);
    }
    if (fitting) finding.add(remedy::retag(fitting->tag, true));
  }

  void check_libraries(const NativeFile& file) const {
    Strings outside;
    for (const auto& [name, kind] : file.image->dynamic->dependencies) {
      const bool is_bundled = !is_absolute(name) && bundled_.contains(base_name(name));
      if (left_to_requirements_.contains(std::string(name))) continue;  // That has its note already.
      if (kind == ElfDependency::Kind::Needed && !is_bundled && !policy_.allows_library(name))
        add_once(outside, name);
    }
    if (outside.empty()) return;
    const auto process = process_of(file);
    for (const std::string& name : outside) {
      const LoadedObject* answer = process->find_by_name(name);
      const Owner supplier = answer ? wheel_holding(answer->path) : std::nullopt;
      if (is_gpu_driver(name) || supplier || (answer && looks_in_requirement(file, *process, name))) {
        report(file, name, fact::is_outside_tag(name, policy_.tag, is_gpu_driver(name), supplier)).severity =
            Severity::Note;
      } else {
        report_library(file, name, answer);
      }
    }
  }

  Owner wheel_holding(const std::string& path) const {
    for (const Package& package : checker_.inventory().owners.in_environment(path)) {
      if (package.is_wheel()) return package;
    }
    return std::nullopt;
  }

  // Then a copy on this system only stands in for the one that would be installed beside the wheel.
  bool looks_in_requirement(const NativeFile& file, const Process& process, std::string_view name) const {
    const Owner package = wheel_holding(file.path);
    if (!package || !process.target || is_toolchain_runtime(name) || is_common_system_library(name) ||
        requirements_of(*wheel_.files, *package).empty())
      return false;
    return std::ranges::any_of(process.target->run_path, [&](const PathEntry& entry) {
      const std::string folder = without_dots(entry.folder);
      return contains(entry.written, "/..") && is_within(folder, wheel_.folder) &&
             !wheel_.files->exists(folder);
    });
  }

  // auditwheel adds the tag that it finds to be true, and keeps a false one unless that is plain linux.
  std::string repair_command() const {
    const std::string_view machine =
        policy_.tag.ends_with("x86_64") ? "x86_64" : split(policy_.tag, "_").back();
    return format("auditwheel repair {}/\"$(wheel tags --platform-tag linux_{} {})\"",
                  shell_quoted(directory_of(wheel_.archive)), machine, shell_quoted(wheel_.archive));
  }

  // `answer` is the copy that this system has, if any.
  void report_library(const NativeFile& file, std::string_view name, const LoadedObject* answer) const {
    const bool is_held = unreached_.contains(name);
    Finding& finding = report(file, name, fact::tag_lacks_library(file.path, name, policy_.tag, is_held));
    finding.missing = name;
    if (answer) {
      finding.symbols = imports_where(
          *file.image, [&](const Import& import) { return exports(*answer->binary, import.name); });
      finding.add(fact::is_found_only_here(wheel_.files->shown(answer->path)));
    }
    if (library_stem(name) == "python" || library_stem(name) == "python3") {
      finding.add(remedy::link_without_libpython(file.path));
    } else if (is_held) {
      finding.add(remedy::reach_bundled_copy(name));
    } else if (answer && finding.symbols.empty()) {
      finding.add(remedy::drop_unused_library(name));
    } else if (!answer && has_hashed_name(name)) {
      finding.add(remedy::repair_wheel_again(name));
    } else {
      finding.add(remedy::bundle().run(repair_command()));
      finding.add(remedy::link_in_or_require());
    }
  }

  void check_symbols(const NativeFile& file) const {
    for (const std::string_view library : {"libz.so.1", "libm.so.6", "libpthread.so.0", "libc.so.6"}) {
      if (!file.image->dynamic->needs(library) || bundled_.contains(library)) continue;
      const auto symbols = imports_where(*file.image, [&](const Import& import) {
        return !import.is_weak && !policy_.allows_symbol(library, import.name) &&
               !exports(*file.image, import.name) &&
               (import.version.empty() ||
                (import.library == library && policy_.allows_version(import.version)));
      });
      report_symbols(file, library, symbols);
    }
  }

  // The stand-in's libraries are recent, and only a version would show that a name is too new for the tag.
  void check_unversioned_symbols(const NativeFile& file) const {
    const auto process = process_of(file);
    // A library that is not here may define them, as PyTorch's do newer parts of libstdc++.
    if (has(process->faults, FaultKind::Library, &Fault::kind)) return;
    const auto is_stand_in = [&](const LoadedObject* object) {
      return !object->path.empty() && is_stand_in_library(*wheel_.files, object->path);
    };
    for (const LoadedObject* library : process->load_order) {
      if (!is_stand_in(library)) continue;
      const std::string_view soname = library->binary->own_name();
      const auto is_too_new = [&](const Import& import) {
        if (import.is_weak || !import.version.empty() || !policy_.predates(*library->binary, import.name))
          return false;
        const bool is_reported =
            !policy_.allows_symbol(soname, import.name) && file.image->depends_on(soname);
        return !is_reported && std::ranges::none_of(process->load_order, [&](const LoadedObject* other) {
          return exports(*other->binary, import.name) && !is_stand_in(other);
        });
      };
      report_symbols(file, soname, imports_where(*file.image, is_too_new));
    }
  }

  void report_symbols(const NativeFile& file, std::string_view library,
                      const std::vector<SymbolName>& symbols) const {
    if (symbols.empty()) return;
    Finding& finding =
        report(file, library, fact::tag_lacks_symbol(file.path, symbols[0].name, library, policy_.tag));
    finding.missing = library;
    finding.symbols = symbols;
    finding.add(remedy::do_without_symbol(symbols[0].name));
  }

  void check_processor(const NativeFile& file) const {
    const auto level = std::bit_width(file.image->notes.x86_levels_needed);
    if (level > 1)
      report(file, "processor", fact::tag_lacks_level(file.path, level, policy_.tag))
          .add(remedy::compile_for_baseline());
  }

  const OpenPackage& wheel_;
  const Checker& checker_;
  PlatformPolicy policy_;
  std::set<std::string_view> bundled_;
  std::set<std::string_view> unreached_;
  std::set<std::string> left_to_requirements_;
  std::set<std::string_view> forbidden_anywhere_;
};

// An extension module is tied to one platform, whatever else may lie in a pure wheel.
void warn_of_extensions_in_pure_wheel(const std::vector<NativeFile>& files) {
  for (const NativeFile& file : files) {
    if (!ModuleFile(file.path).is_tagged()) continue;
    file.target->findings.push_back({.severity = Severity::Warning,
                                     .cause = Cause::PlatformTag,
                                     .message = fact::is_extension_in_pure_wheel(file.path),
                                     .object = file.target->path,
                                     .remedies = {remedy::declare_extension()},
                                     .root = "any"});
  }
}

}  // namespace

void hold_to_platform_tags(const OpenPackage& wheel, const Checker& checker, std::vector<Target>& targets) {
  std::vector<NativeFile> files;
  for (Target& target : targets) {
    std::string path = wheel.files->from_user_path(target.path);
    const Image* image = elf_of(checker.system()).images.open(path).or_empty();
    if (image && image->elf) files.push_back({&target, std::move(path), image});
  }
  if (has(wheel.platform_tags, "any")) warn_of_extensions_in_pure_wheel(files);
  hold_to_python_tags(wheel, checker.system(), targets);
  for (PlatformPolicy& policy : strictest_policies(wheel.platform_tags)) {
    TagAudit(wheel, checker, std::move(policy)).run(files);
  }
}

}  // namespace ldwhy
