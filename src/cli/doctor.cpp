#include "cli/check_setup.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "commands/doctor/bug_report.hpp"
#include "diagnose/scan.hpp"
#include "diagnose/tree.hpp"
#include "report/formats.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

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
  if (!python) python = active_environment(system);
  if (python) add_user_site(system, *python);
  return python;
}

// A path stays as typed, and a module's name becomes the path of its folder or file.
std::string locate(const std::string& typed, const FileTree& files,
                   const std::optional<PythonEnvironment>& python) {
  if (files.exists(files.from_user_path(typed))) return typed;
  for (const std::string& site : python && !has_slash(typed) ? python->site_folders : Words()) {
    const std::string module = join_path(site, replace_all(typed, ".", "/"));
    if (files.is_directory(module)) return files.to_user_path(module);
    const std::string folder(directory_of(module));
    const auto entries = files.list(folder);
    for (const DirectoryEntry& entry : *entries) {
      if (entry.name.starts_with(std::string(base_name(module)) + '.') && entry.name.ends_with(".so")) {
        return files.to_user_path(join_path(folder, entry.name));
      }
    }
  }
  throw UsageError(typed + ": neither a file, a folder nor an installed package with native code");
}

// The files to describe one by one: those that fail, or else the outermost extension module.
Words files_to_describe(const Report& report) {
  Words paths;
  const Target* outermost = nullptr;
  for (const Target& target : report.targets) {
    if (target.loaded || (target.verdict != Verdict::Loads && paths.size() < kMostFilesOfFolder))
      paths.push_back(target.path);
    const auto depth = [](const Target* file) { return std::ranges::count(file->path, '/'); };
    if (!base_name(target.path).starts_with("lib") && (!outermost || depth(&target) < depth(outermost)))
      outermost = &target;
  }
  if (paths.empty() && outermost) paths.push_back(outermost->path);
  return paths;
}

// Returns the exit status.
int add_diagnosis(const CheckSetup& setup, const Words& paths, const Redactor& redact,
                  BugReport& bug_report) {
  Report report = check_paths(setup.checker, paths);
  if (!report.problems.empty() && report.targets.empty()) throw UsageError(redact(report.problems[0]));
  bug_report.add_text("Diagnosis", render(report, "text", {}));
  for (const std::string& typed : files_to_describe(report)) {
    bug_report.add(describe_build(setup.inventory, setup.system.files.from_user_path(typed)));
    bug_report.add_text("What it loads, and by which rule",
                        render(build_tree(setup.checker, typed, ""), "text", {}), true);
  }
  for (const std::string& problem : report.problems) print_error(redact(problem));
  return setup.policy.exit_status(report);
}

class Doctor final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("PATH|MODULE",
                "What fails: files, folders, or installed Python packages, which are not imported", 0);
    line.output_options({"markdown"});
    line.process_options();
    line.machine_options();
  }

  int run(const Options& options) override {
    const CheckSetup& setup = CheckSetup::open(options);
    const TargetSystem& system = setup.system;
    const auto python = choose_python(options, system);
    Words paths;
    for (const std::string& typed : options.inputs) paths.push_back(locate(typed, system.files, python));

    const Redactor redact(Identity::of_this_process());
    BugReport report(redact);
    const int status = paths.empty() ? 0 : add_diagnosis(setup, paths, redact, report);
    report.add(describe_machine(system));
    report.add(describe_loader_variables(system));
    const std::string& host = setup.checker.settings().host;
    report.add(describe_picked_copies(system, !host.empty() ? host
                                              : python      ? python->interpreter
                                                            : "/bin/sh"));
    // Programs that unpack libraries at run time do so in /tmp.
    paths.emplace_back("/tmp");
    if (python) {
      report.add(describe_python(system, *python));
      report.add(describe_duplicates(system, *python));
      report.add(describe_native_packages(system, *python));
      append(paths, python->site_folders);
    }
    report.add(describe_gpu_software(system));
    report.add(describe_compilers(setup.inventory));
    report.add(describe_mounts(system, paths));
    write_standard_output(report.markdown());
    return status;
  }
};

}  // namespace

std::unique_ptr<Command> make_doctor_command() { return std::make_unique<Doctor>(); }

}  // namespace ldwhy
