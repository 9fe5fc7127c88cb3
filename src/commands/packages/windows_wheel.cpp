#include "commands/packages/package_report.hpp"
#include "commands/packages/python_tag.hpp"
#include "findings/facts/packages.hpp"
#include "findings/facts/python.hpp"
#include "findings/facts/windows_python.hpp"
#include "knowledge/windows_libraries.hpp"
#include "python/wheel_tags.hpp"
#include "python/windows/layout.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/windows_shell.hpp"

// What a wheel for Windows promises by its tags, and what it leaves to the machine.
namespace ldwhy {
namespace {

struct WheelFile {
  Target* target;
  std::string path;
  const Binary* binary;
};

std::vector<WheelFile> native_files(const TargetSystem& system, std::vector<Target>& targets) {
  std::vector<WheelFile> files;
  for (Target& target : targets) {
    std::string path = system.files.from_user_path(target.path);
    const Binary* binary = system.open(path).or_empty();
    if (binary && !binary->machine().empty()) files.push_back({&target, std::move(path), binary});
  }
  return files;
}

void report(const WheelFile& file, std::string root, Fact message, Remedy cure) {
  file.target->findings.push_back({.cause = Cause::PlatformTag,
                                   .message = std::move(message),
                                   .object = file.target->path,
                                   .chain = {file.target->path},
                                   .remedies = {std::move(cure)},
                                   .root = std::move(root)});
}

bool suits(const WheelFile& file, const std::string& tag) {
  return file.binary->is_for_windows() && windows_platform_tag(file.binary->machine()) == tag;
}

void check_platform(const OpenPackage& wheel, const std::vector<WheelFile>& files, const std::string& tag) {
  // Beside files for the tag's machine, those for another are helpers, unless they are to be imported.
  const bool has_own = std::ranges::any_of(files, [&](const WheelFile& file) { return suits(file, tag); });
  for (const WheelFile& file : files) {
    const ModuleFile module(file.path);
    const bool is_module = has_init_function(*file.binary, imported_name(*wheel.files, file.path));
    const std::string stem = join_path(directory_of(file.path), module.module) + '.';
    const auto serves_instead = [&](const WheelFile& other) {
      const ModuleFile twin(other.path);
      return other.path.starts_with(stem) && suits(other, tag) &&
             (twin.tag.empty() || twin.tag.ends_with(tag));
    };
    if (is_module ? std::ranges::any_of(files, serves_instead) : has_own) continue;
    // 64-bit Windows runs a 32-bit program.
    if (file.binary->is_program() && file.binary->is_for_windows() && file.binary->machine() == "i386")
      continue;
    if (suits(file, tag)) {
      report(file, format("{} {}", tag, module.tag),
             fact::is_named_for_other_platform(file.path, module.tag, tag),
             remedy::build_for_windows_tag(tag));
    } else {
      const std::string actual = file.binary->is_for_windows() ? file.binary->machine() : "Linux";
      report(file, tag + " machine", fact::belies_tag(file.path, false, actual, tag),
             remedy::build_for_windows_tag(tag));
    }
  }
}

// In a wheel that is not tagged for Windows.
void check_stray_module(const OpenPackage& wheel, const WheelFile& file) {
  if (!file.binary->is_for_windows() || !file.path.ends_with(".pyd") || wheel.platform_tags.empty() ||
      has_error(file.target->findings) || !lacks_twin(*wheel.files, file.path))
    return;
  const std::string& tag = wheel.platform_tags[0];
  if (tag != "any")
    return report(file, tag + " machine", fact::belies_tag(file.path, false, "Windows", tag),
                  remedy::build_for_windows_tag(tag));
  report(file, tag, fact::is_extension_in_pure_wheel(file.path), remedy::declare_extension());
  file.target->findings.back().severity = Severity::Warning;
}

// The name of a module need not say which Python it is for. The DLL that it is linked to does.
void check_python_dll(const OpenPackage& wheel, const WheelFile& file) {
  if (ModuleFile(file.path).is_tagged() ||
      has(file.target->findings, Cause::PythonMismatch, &Finding::cause) ||
      !has_init_function(*file.binary, imported_name(*wheel.files, file.path)))
    return;
  for (const std::string_view need : file.binary->needs()) {
    const std::string version = python_version_of_dll(need);
    if (version.empty()) continue;
    const std::string name = format("m.cp{}-win.pyd", replace_all(version, ".", ""));
    for (const std::string& tag : wheel.interpreter_tags) {
      const InterpreterTag interpreters(tag);
      if (interpreters.is_for_any_python() || interpreters.finds(ModuleFile(name))) continue;
      return report(file, format("{} {}", tag, need), fact::links_other_python(file.path, need, tag),
                    remedy::match_python_tag(contains(tag, "abi3")));
    }
  }
}

}  // namespace

void hold_to_windows_tags(const OpenPackage& wheel, const Checker& checker, std::vector<Target>& targets) {
  const std::vector<WheelFile> files = native_files(checker.system(), targets);
  if (std::ranges::none_of(wheel.platform_tags, is_windows_platform)) {
    for (const WheelFile& file : files) check_stray_module(wheel, file);
    return;
  }
  hold_to_python_tags(wheel, checker.system(), targets);
  for (const WheelFile& file : files) check_python_dll(wheel, file);
  for (const std::string& tag : wheel.platform_tags) {
    if (is_windows_platform(tag)) check_platform(wheel, files, tag);
  }
}

void allow_for_unknown_windows(const OpenPackage& wheel, const Checker& checker,
                               std::vector<Target>& targets) {
  for (const auto& [target, path, binary] : native_files(checker.system(), targets)) {
    if (!binary->is_for_windows()) continue;
    for (Finding& finding : target->findings) {
      if (!is_error(finding) || finding.lacking != Lacking::Library) continue;
      const DllSource source = source_of_dll(finding.missing, binary->machine());
      if (finding.cause == Cause::NotInstalled && source.kind == DllSource::Kind::VisualCpp) {
        finding.add(fact::wheel_relies_on(source.product));
        finding.add(remedy::bundle_dlls().run(windows_command({"delvewheel", "repair", wheel.archive})));
      } else if (binary->is_program() && is_within(path, wheel.folder) && !target->loaded) {
        finding.add(fact::runs_only_on_request());
      } else {
        continue;
      }
      finding.severity = Severity::Warning;
      finding.modules.clear();
    }
    if (!has_error(target->findings)) target->verdict = Verdict::Loads;
  }
}

}  // namespace ldwhy
