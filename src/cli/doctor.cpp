#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/setup.hpp"
#include "commands/doctor/redactor.hpp"
#include "commands/doctor/sections.hpp"
#include "commands/doctor/windows/machine.hpp"
#include "diagnose/gpu/judge.hpp"
#include "diagnose/packages/review.hpp"
#include "diagnose/tree.hpp"
#include "knowledge/library_names.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "python/shims.hpp"
#include "report/formats.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostFilesOfFolder = 3;

// That of --python, else the one that holds a file which is named, else the active one.
std::optional<PythonEnvironment> choose_python(const Options& options, const TargetSystem& system) {
  std::optional<PythonEnvironment> python;
  if (!options.python.empty()) python = environment_named(system, find_program(options.python, system));
  for (const std::string& typed : options.inputs) {
    const std::string path = system.files.from_user_path(typed);
    if (python || !system.files.exists(path)) continue;
    python = environment_around(system, system.files.is_directory(path) ? path + "/." : path);
    if (python && python->interpreter.empty()) python.reset();
  }
  return python ? python : active_environment(system);
}

// A path stays as typed, and a module's name becomes the path of its folder or file.
std::string locate(const std::string& typed, const Inventory& inventory,
                   const std::optional<PythonEnvironment>& python) {
  const FileTree& files = inventory.system.files;
  if (files.exists(files.from_user_path(typed))) return typed;
  for (const std::string& module :
       python && !has_slash(from_native_path(typed)) ? modules_named(inventory, *python, typed) : Strings()) {
    if (const std::string path = path_of_module(files, *python, module); !path.empty())
      return files.to_user_path(path);
  }
  throw UsageError(typed + ": neither a file, a folder nor an installed package with native code");
}

// The files to describe one by one: those that fail, or else the outermost extension module.
Strings files_to_describe(const Report& report) {
  Strings paths;
  const Target* outermost = nullptr;
  for (const Target& target : report.targets) {
    if (!is_shared_library_name(base_name(target.path)) && !target.loaded && target.package) continue;
    if (target.loaded || (target.verdict != Verdict::Loads && paths.size() < kMostFilesOfFolder))
      paths.push_back(target.path);
    const auto depth = [](const Target* file) {
      return std::ranges::count(from_native_path(file->path), '/');
    };
    if (!base_name(target.path).starts_with("lib") && (!outermost || depth(&target) < depth(outermost)))
      outermost = &target;
  }
  if (paths.empty() && outermost) paths.push_back(outermost->path);
  return paths;
}

// Returns the exit status.
int add_diagnosis(const CheckSetup& setup, const Strings& paths, std::vector<ReportSection>& sections) {
  Report report = check_with_packages(setup.checker, paths);
  judge_gpu_code(setup.checker, report);
  if (!report.problems.empty() && report.targets.empty()) throw UsageError(redacted(report.problems[0]));
  sections.push_back({.title = "Diagnosis", .text = render(report, "text", {})});
  for (const std::string& typed : files_to_describe(report)) {
    sections.push_back(describe_build(setup.inventory, setup.system.files.from_user_path(typed)));
    const std::string tree = render(build_tree(setup.checker, typed, ""), "text", {});
    sections.push_back({.title = "What it loads, and by which rule", .is_folded = true, .text = tree});
  }
  for (const std::string& problem : report.problems) print_error(redacted(problem));
  return setup.policy.exit_status(report);
}

std::vector<ReportSection> describe_system(const CheckSetup& setup,
                                           const std::optional<PythonEnvironment>& python) {
  const TargetSystem& system = setup.system;
  if constexpr (kRunsOnWindows) {
    if (!system.settings.is_elsewhere)
      return {describe_windows(), describe_visual_cpp(system, python), describe_search_variables(system)};
  }
  const std::string& host = setup.checker.settings().host;
  const std::string usual_host = python ? python->interpreter : "/bin/sh";
  return {describe_machine(system), describe_loader_variables(system),
          describe_picked_copies(system, host.empty() ? usual_host : host)};
}

}  // namespace

int doctor_command(CommandLine& line) {
  line.inputs("PATH|MODULE",
              "What fails: files, folders, or installed Python packages, which are not imported", 0);
  line.output_options({"markdown"});
  line.process_options();
  line.machine_options();
  const Options& options = line.parse();

  const CheckSetup& setup = CheckSetup::open(options);
  const TargetSystem& system = setup.system;
  std::optional<PythonEnvironment> python;
  ReportSection unknown_python{"Python"};
  try {
    python = choose_python(options, system);
  } catch (const UnknownInterpreter& error) {
    // The rest of the report is still of use, unless a module is to be looked up.
    const auto is_file = [&](const std::string& typed) {
      return system.files.exists(system.files.from_user_path(typed));
    };
    if (!std::ranges::all_of(options.inputs, is_file)) throw UsageError(redacted(error.what()));
    unknown_python.add("Interpreter", error.what());
  }
  Strings paths;
  for (const std::string& typed : options.inputs) paths.push_back(locate(typed, setup.inventory, python));

  std::vector<ReportSection> report;
  const int status = paths.empty() ? 0 : add_diagnosis(setup, paths, report);
  append(report, describe_system(setup, python));
  // Programs that unpack libraries at run time do so in /tmp.
  paths.emplace_back("/tmp");
  report.push_back(unknown_python);
  if (python) {
    report.push_back(describe_python(system, *python));
    report.push_back(describe_duplicates(system, *python));
    report.push_back(describe_native_packages(system, *python));
    append(paths, python->site_folders);
  }
  report.push_back(describe_gpu_software(system));
  report.push_back(describe_compilers(setup.inventory));
  if (!kRunsOnWindows) report.push_back(describe_mounts(system, paths));
  write_standard_output(bug_report(report));
  return status;
}

}  // namespace ldwhy
