// The two commands that watch a child: `run` and `import`.

#include "cli/commands.hpp"
#include "cli/deliver.hpp"
#include "cli/setup.hpp"
#include "commands/observe/judge_run.hpp"
#include "diagnose/packages/review.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "os/this_process.hpp"
#include "python/own_prefix.hpp"
#include "report/sentence.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// The file that a shell would run for this word, or nothing.
std::string find_in_path(const std::string& word, std::string_view path_variable) {
  const std::string file = program_file_name(from_native_path(word));
  if (has_slash(file)) return disk::status(file) ? file : "";
  if (kRunsOnWindows) return find_in_folders(folders_of_path(path_variable), file, disk::is_program);
  if (path_variable.empty()) path_variable = kDefaultPath;
  return find_in_folders(split(path_variable, ":"), word, disk::is_program);
}

// `torch, numpy` is taken as Python's own statement would take it.
Strings module_names(const Strings& inputs) {
  Strings modules;
  for (const std::string& input : inputs) {
    for (const std::string_view name : tokens(input, ", ")) {
      if (has_slash(from_native_path(name)) || name.starts_with('.'))
        throw UsageError(format("{}: not the name of a module; ldwhy check takes files", name));
      modules.emplace_back(name);
    }
  }
  if (modules.empty()) throw UsageError("name a module to import");
  return modules;
}

Strings interpreters_in(std::string_view environment) {
  if (kRunsOnWindows) return {join_path(environment, "Scripts/python"), join_path(environment, "python")};
  return {join_path(environment, "bin/python3"), join_path(environment, "bin/python")};
}

// A program is run as it is named, since it may be a version manager's script.
std::string interpreter_for(const Options& options) {
  const auto variable = [](const char* name) { return own_variable(name).value_or(""); };
  Strings candidates;
  if (!options.python.empty()) {
    candidates = interpreters_in(options.python);
    candidates.push_back(options.python);
  } else {
    for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
      if (!variable(name).empty()) append(candidates, interpreters_in(variable(name)));
    }
    if (const std::string own = kRunsOnWindows ? own_windows_prefix(variable("PATH")) : ""; !own.empty())
      append(candidates, interpreters_in(own));
    // On Windows python3 is, as a rule, only an advertisement for the Store.
    append(candidates, kRunsOnWindows ? Strings{"python", "py"} : Strings{"python3", "python"});
  }
  for (const std::string& candidate : candidates) {
    std::string path = find_in_path(candidate, variable("PATH"));
    if (!path.empty() && disk::status(path).or_empty().kind != FileKind::Directory) return path;
  }
  throw UsageError(options.python.empty()
                       ? "no Python was found: name one with --python"
                       : format("--python {}: no such interpreter or environment", options.python));
}

// scikit-learn stands for sklearn.
Strings with_distributions_resolved(const Strings& names, const std::string& interpreter,
                                    const CheckSetup& setup) {
  PythonEnvironment python;
  try {
    python = environment_named(setup.system, interpreter);
  } catch (const UsageError&) {
    return names;  // Only running it shows which Python it is.
  }
  Strings modules;
  for (const std::string& name : names) append(modules, modules_named(setup.inventory, python, name));
  return modules;
}

void declare_watching(CommandLine& line, double& seconds) {
  const std::string help =
      format("When to stop it and all that it started (default: {}; 0 for never)", seconds);
  line.number("--timeout", seconds, "SECONDS", help.c_str());
  line.local_options();
}

ChildRequest request_for(const Strings& command, double seconds, const Options& options) {
  std::string program =
      find_in_path(command[0], CheckSetup::open(options).system.settings.variables.get("PATH"));
  if (program.empty()) throw UsageError(format("{}: no such program", command[0]));
  return {std::move(program), command, options.variables, seconds};
}

bool is_refusal_of_file(int error) {
#ifdef ELIBBAD
  if (error == ELIBBAD) return true;
#endif
  return error == ENOENT || error == ENOEXEC;
}

int deliver_run(const Recording& recording, const Strings& command, const Options& options) {
  const CheckSetup& setup = CheckSetup::open(options);
  const int error = recording.outcome.start_error;
  if (error != 0 && !is_refusal_of_file(error) &&
      !setup.system.files.is_mounted_noexec(recording.request.program))
    throw SystemError(recording.request.program, error);
  CheckSettings settings = setup.checker.settings();
  if (recording.journal && setup.system.files.exists(recording.journal->interpreter))
    settings.python = recording.journal->interpreter;
  Target target = judge_run(recording, Checker(setup.inventory, settings));
  target.path = shell_command(command);
  Report report{{std::move(target)}, {}, Question::Runs};
  // A failure that was seen is an answer, whatever else was missed. Without one, a gap leaves no answer.
  report.is_of_import = recording.journal.has_value();
  Report counted = report;
  setup.policy.apply(counted);
  const bool has_failed = setup.policy.exit_status(counted) != 0;
  for (const Fact& gap : gaps_in(recording)) {
    if (has_failed) {
      report.targets[0].findings.push_back(assumption_note(gap));
    } else {
      report.problems.push_back(words(gap));
    }
  }
  return deliver(std::move(report), options);
}

}  // namespace

int run_command(CommandLine& line) {
  double seconds = 0;
  Strings command;
  declare_watching(line, seconds);
  line.trailing(command, "After the options: -- COMMAND [ARGUMENT...]");
  const Options& options = line.parse();

  if (command.empty()) throw UsageError("name what to run after --, as in: ldwhy run -- ./app");
  const ChildRequest request = request_for(command, seconds, options);
  return deliver_run({request, run_child(request)}, command, options);
}

int import_command(CommandLine& line) {
  double seconds = 120;
  line.inputs("MODULE", "The modules or distributions to import, in order");
  line.python_option();
  declare_watching(line, seconds);
  Options options = line.parse();

  Strings modules = module_names(options.inputs);
  const std::string interpreter = interpreter_for(options);
  options.python.clear();  // The interpreter will say which it really is.
  options.ignores_packages = true;
  modules = with_distributions_resolved(modules, interpreter, CheckSetup::open(options));
  const Recording recording = record_import(request_for({interpreter}, seconds, options), modules);
  modules.insert(modules.begin(), "import");
  return deliver_run(recording, modules, options);
}

}  // namespace ldwhy
