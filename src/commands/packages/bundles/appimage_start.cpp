#include "commands/packages/bundles/appimage.hpp"
#include "diagnose/checker.hpp"
#include "findings/facts/bundles.hpp"
#include "findings/facts/files.hpp"
#include "loader/simulate.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// It runs before the launcher, so no library of the bundle helps it.
Target judge_runtime(const OpenPackage& package, MachineSettings machine) {
  const AppImage& appimage = *package.appimage;
  machine.variables = appimage.inherited;
  const TargetSystem system(*appimage.system, std::move(machine));
  const Inventory inventory(system, {});
  Plan plan{.scenario = {.program = kAppImageRuntime, .judges_program = true}};
  for (const std::string& name : appimage.opened_by_runtime) plan.scenario.openings.push_back({name});
  Target target = Checker(inventory, {}).judge(plan, Depth::Scan);
  target.path = package.archive;
  for (Finding& finding : target.findings) {
    if (!finding.missing.starts_with("libfuse")) continue;
    finding.message = fact::runtime_lacks_fuse(package.archive, finding.missing);
    if (appimage.can_extract_and_run) {
      const std::string start = has_slash(package.archive) ? package.archive : "./" + package.archive;
      finding.add(remedy::start_without_mounting().run(shell_command({start, "--appimage-extract-and-run"})));
    }
  }
  const auto has_helper = [&](const char* folder) {
    return system.files.exists(join_path(folder, "fusermount")) ||
           system.files.exists(join_path(folder, "fusermount3"));
  };
  if (std::ranges::none_of(kProgramFolders, has_helper))
    target.findings.push_back(assumption_note(fact::lacks_fusermount(appimage.can_extract_and_run)));
  return target;
}

// Source: Mesa, which its front end opens by name, and which up to 24.1 opens a driver by path.
Strings graphics_drivers(const Process& process) {
  Strings drivers;
  for (const char* name : {"libGLX_mesa.so.0", "libEGL_mesa.so.0"}) {
    const std::string path = process.file_found(process.program(), name);
    if (path.empty()) continue;
    drivers.push_back(path);
    const std::string software = format("{}/dri/swrast_dri.so", directory_of(path));
    if (process.system.files.exists(software)) add_once(drivers, software);
  }
  return drivers;
}

bool uses_graphics(const OpenPackage& package, const Checker& checker, const Process& process) {
  const auto needs_it = [](const Binary* binary) {
    return binary && std::ranges::any_of(binary->needs(), [](std::string_view name) {
             return starts_with_any(name,
                                    {"libGL.so", "libGLX.so", "libEGL.so", "libOpenGL.so", "libGLESv2.so"});
           });
  };
  return std::ranges::any_of(process.objects, needs_it, &LoadedObject::binary) ||
         std::ranges::any_of(package.members, [&](const std::string& path) {
           return contains(base_name(path), ".so") && needs_it(checker.system().open(path).or_empty());
         });
}

// The system's driver is opened once the program runs, and has to do with the libraries that are there then.
void judge_graphics_driver(const OpenPackage& package, const Checker& checker, Target& target) {
  Plan plan{.scenario = {.program = package.appimage->launch.program}};
  const auto process = simulate(checker.system(), plan.scenario);
  if (!process->loader || !uses_graphics(package, checker, *process)) return;
  const bool has_other_driver = !process->file_found(process->program(), "libGLX_nvidia.so.0").empty();
  for (const std::string& driver : graphics_drivers(*process)) {
    if (is_within(driver, package.folder)) continue;
    plan.scenario.openings = {{driver}};
    for (Finding& finding : checker.judge(plan, Depth::Scan).findings) {
      if (!is_error(finding) || finding.cause != Cause::WrongCopy ||
          !is_within(finding.root, package.folder) || has(target.findings, finding.root, &Finding::root))
        continue;
      finding.add(fact::is_opened_for_graphics(package.files->to_user_path(driver), has_other_driver));
      finding.confidence = Confidence::Likely;
      finding.severity = has_other_driver ? Severity::Warning : Severity::Error;
      if (!has_other_driver) target.verdict = Verdict::Fails;
      target.findings.push_back(std::move(finding));
    }
  }
}

void report_unstartable(const OpenPackage& package, Report& report) {
  const std::string& path = package.appimage->launch.unstartable;
  const std::string typed = package.files->to_user_path(path);
  const bool exists = package.files->exists(path);
  const std::string culprit =
      exists ? typed : package.files->to_user_path(join_path(package.folder, "AppRun"));
  Finding finding{.object = culprit, .root = path};
  if (exists) {
    finding.cause = Cause::NotLoadable;
    finding.message = fact::is_not_executable(typed);
    finding.add(fact::is_started_by_launcher());
    finding.add(remedy::make_executable().run(shell_command({"chmod", "+x", typed})));
  } else {
    finding.cause = Cause::NotInstalled;
    finding.message = fact::starts_absent_program(culprit, relative_path(package.folder, path));
    finding.add(remedy::supply_started_program(false));
  }
  if (!has(report.targets, culprit, &Target::path)) report.targets.push_back({.path = culprit});
  Target& target = *std::ranges::find(report.targets, culprit, &Target::path);
  std::erase_if(target.findings, [](const Finding& one) { return one.message.is(fact::is_not_executable); });
  target.findings.push_back(std::move(finding));
  target.verdict = Verdict::Fails;
}

}  // namespace

void judge_start(const OpenPackage& package, const Checker& checker, Report& report) {
  if (!package.appimage->launch.unstartable.empty()) report_unstartable(package, report);
  const std::string& program = package.appimage->launch.program;
  const auto main = std::ranges::find(report.targets, package.files->to_user_path(program), &Target::path);
  if (!program.empty() && main != report.targets.end() && main->verdict == Verdict::Loads)
    judge_graphics_driver(package, checker, *main);
  if (package.appimage->real_folder.empty())
    report.targets.insert(report.targets.begin(), judge_runtime(package, checker.system().settings));
}

}  // namespace ldwhy
