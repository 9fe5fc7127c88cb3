#include <CLI/CLI.hpp>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "loader/target_system.hpp"
#include "os/arguments.hpp"
#include "os/own_windows.hpp"
#include "os/this_process.hpp"
#include "report/formats.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/version.hpp"
#include "support/windows_shell.hpp"

namespace ldwhy {
namespace {

constexpr const char* kMachineGroup = "The target machine";
constexpr const char* kProcessGroup = "The process";
constexpr const char* kPolicyGroup = "What counts";

struct CommandEntry {
  const char* name;
  int (*run)(CommandLine& line);
  const char* summary;
};

// ldwhy.exe is built without them.
#ifdef _WIN32
#define FOR_LINUX(command) nullptr
#else
#define FOR_LINUX(command) command
#endif

constexpr auto kCommands = std::to_array<CommandEntry>({
    {"check", check_command,
     "Will these files and packages load, or the active environment? (the default command)"},
    {"tree", tree_command, "Which file answers each dependency, and by which rule?"},
    {"explain", explain_command, "What is behind this pasted traceback or log?"},
    {"import", import_command, "What fails to load when Python imports these modules?"},
    {"run", FOR_LINUX(run_command), "What fails to load when this command runs?"},
    {"matrix", matrix_command, "Which builds of their host do these plugins work with?"},
    {"needs", needs_command, "What do these files ask of a machine?"},
    {"doctor", doctor_command, "What should I attach to my bug report?"},
    {"link", FOR_LINUX(link_command), "Will this link, with no symbol left open?"},
    {"flags", FOR_LINUX(flags_command), "Which link flags embed this package's archive completely?"},
    {"fix", FOR_LINUX(fix_command), "Repair a binary without rebuilding it"},
    {"port", FOR_LINUX(port_command), "What breaks on another architecture?"},
});

template <class Value>
CLI::Option* add(CLI::App& command, const char* name, Value& value, const char* type, const std::string& help,
                 const char* group = nullptr) {
  CLI::Option* option = command.add_option(name, value, help)->type_name(type);
  if (group) option->group(group);
  // One value for each use, so that it does not swallow the paths that follow.
  return std::is_same_v<Value, Strings> ? option->allow_extra_args(false) : option;
}

const CommandEntry* find_command(std::string_view name) {
  const auto* found = std::ranges::find(kCommands, name, &CommandEntry::name);
  return found == kCommands.end() ? nullptr : found;
}

}  // namespace

void CommandLine::inputs(const char* name, const char* help, int least, int most) {
  CLI::Option* option = command_.add_option(name, options_.inputs, help)->type_name("")->required(least > 0);
  if (most != kAnyNumber) option->expected(std::max(least, 1), most)->allow_extra_args(most > 1);
}

void CommandLine::trailing(Strings& words, const char* usage) {
  const auto dashes = std::ranges::find(words_, "--");
  if (dashes != words_.end()) words.assign(dashes + 1, words_.end());
  words_.erase(dashes, words_.end());
  command_.footer(usage);
}

void CommandLine::flag(const char* name, bool& value, const char* help) {
  command_.add_flag(name, value, help);
}

void CommandLine::text(const char* name, std::string& value, const char* type, const char* help) {
  add(command_, name, value, type, help);
}

void CommandLine::number(const char* name, double& value, const char* type, const char* help) {
  add(command_, name, value, type, help)->check(CLI::NonNegativeNumber.description(""));
}

void CommandLine::repeatable(const char* name, Strings& values, const char* type, const char* help) {
  add(command_, name, values, type, help);
}

void CommandLine::list(const char* name, Strings& values, const char* type, const char* help) {
  command_.add_option(name, values, help)->type_name(type);
}

void CommandLine::output_options(const Strings& formats) {
  add(command_, "--format", options_.format, "", "The form of the report")
      ->check(CLI::IsMember(formats.empty() ? report_format_names() : formats));
  add(command_, "--color", options_.color, "",
      "Colour in text (default: on a terminal, unless NO_COLOR is set)")
      ->check(CLI::IsMember({"auto", "always", "never"}));
}

void CommandLine::threads_option() {
  add(command_, "--threads", options_.threads, "N", "How many threads to use (default: one for each core)")
      ->check(CLI::Range(1, 1024).description(""));
}

void CommandLine::python_option() {
  add(command_, "--python", options_.python, "PROGRAM", "The Python interpreter, or its environment",
      kProcessGroup);
}

void CommandLine::process_options() {
  add(command_, "--host", options_.host, "PROGRAM", "The program that opens the library with RTLD_NOW",
      kProcessGroup);
  // Triggered as they are parsed, since the order between the two matters.
  const auto add_earlier = [&](const char* name, bool global, const char* help) {
    const auto record = [&files = options_.earlier_files, global](const std::string& path) {
      files.push_back({path, global});
    };
    command_.add_option_function<std::string>(name, record, help)
        ->type_name("FILE")
        ->trigger_on_parse()
        ->group(kProcessGroup);
  };
  add_earlier("--after", false, "Opened earlier in that process");
  add_earlier("--after-global", true, "Opened earlier with RTLD_GLOBAL");
  add(command_, "--dll-directory", options_.dll_directories, "DIR",
      "For Windows files: added first, as os.add_dll_directory does", kProcessGroup)
      ->allow_extra_args(false);
  python_option();
}

void CommandLine::machine_options() {
  add(command_, "--root", options_.root, "DIR",
      "Its root file system, with its own loader, cache and C library", kMachineGroup);
  add(command_, "--cpu", options_.cpu, "LEVEL", "Its processor level: " + join(cpu_level_names(), ", "),
      kMachineGroup)
      ->check(CLI::IsMember(cpu_level_names()).description(""));
  add(command_, "--page-size", options_.page_size, "N", "Its page size, such as 65536 or 64K", kMachineGroup)
      ->transform(CLI::AsSizeValue(false).description(""));
  surroundings_options();
}

void CommandLine::gpu_options() {
  add(command_, "--gpu", options_.gpus, "GPU",
      "Its NVIDIA GPU, such as 8.6, sm_86 or A100 (default for an environment: this machine's)",
      kMachineGroup);
  add(command_, "--driver", options_.driver, "RELEASE", "Its NVIDIA driver, such as 535.104", kMachineGroup)
      ->check([](const std::string& typed) { return typed.empty() ? "expected a release" : ""; });
}

void CommandLine::surroundings_options() {
  add(command_, "--env", options_.variables, "NAME=VALUE",
      "A loader variable (default: ldwhy's own, or none with --root)", kMachineGroup);
  add(command_, "--search", options_.search_trees, "DIR", "Another tree to look in for explanations",
      kMachineGroup);
}

void CommandLine::local_options(const Strings& formats) {
  output_options(formats);
  surroundings_options();
  policy_options();
}

void CommandLine::check_options() {
  output_options();
  threads_option();
  process_options();
  machine_options();
  policy_options();
}

void CommandLine::policy_options() {
  command_.add_flag("--audit", options_.audit, "Also warn of what is fragile elsewhere, or only suspected")
      ->group(kPolicyGroup);
  add(command_, "--fail-on", options_.fail_on, "", "The least severity that gives exit status 1",
      kPolicyGroup)
      ->check(CLI::IsMember({"error", "warning"}));
  add(command_, "--ignore", options_.ignored, "CAUSE[:GLOB]",
      "Drop this cause, or drop it for matching files and packages; package:NAME drops a whole package",
      kPolicyGroup);
  add(command_, "--baseline", options_.baseline, "REPORT.json",
      "Findings that this earlier report has do not fail the run", kPolicyGroup);
  command_.add_flag("--all", options_.shows_all, "Print every warning and note in full")->group(kPolicyGroup);
}

const Options& CommandLine::parse() {
  std::ranges::reverse(words_);
  command_.get_parent()->parse(words_);
  return options_;
}

namespace {

// cmd sets PROMPT, and PowerShell adds its user's folder to the module path that every process has.
bool is_started_by_powershell() {
  return !own_variable("PROMPT") && tokens(own_variable("PSModulePath").value_or(""), ";").size() > 2;
}

// Returns the exit status.
int dispatch(Strings words) {
  if (words.empty() || (!find_command(words[0]) && !has(Strings{"-h", "--help", "--version"}, words[0])))
    words.insert(words.begin(), "check");

  CLI::App app(
      "Tells whether a native library will load, here or on another machine, why not, and what to change.",
      "ldwhy");
  app.set_version_flag("--version", std::string("ldwhy ") + kVersion);
  app.require_subcommand(1);
  app.allow_windows_style_options(false);  // A path may start with a slash.
  try {
    if (const CommandEntry* entry = find_command(words[0])) {
      if (!entry->run) throw UsageError(words[0] + ": this command is for Linux (see ldwhy --help)");
      CommandLine line(*app.add_subcommand(entry->name, entry->summary), std::move(words));
      return entry->run(line);
    }
    for (const CommandEntry& listed : kCommands)
      app.add_subcommand(listed.name, listed.summary)
          ->group(listed.run ? "Commands" : "Commands for Linux only");
    app.footer(
        "Exit status: 0 no error found, 1 an error found, 2 wrong usage or an input that cannot be read.");
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream answer;
    app.exit(request, answer);
    write_standard_output(answer.str());
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + " (see ldwhy --help)");
  }
  return 0;
}

}  // namespace
}  // namespace ldwhy

int main(int argc, char** argv) {
  ldwhy::reserve_standard_descriptors();
  try {
    if (ldwhy::kRunsOnWindows && ldwhy::is_started_by_powershell()) ldwhy::write_for_powershell();
    return ldwhy::dispatch(ldwhy::own_arguments(argc, argv));
  } catch (const std::bad_alloc&) {
    ldwhy::print_error(ldwhy::kRunsOnWindows
                           ? "out of memory; try --threads 1"
                           : "out of memory; raise ulimit -v and ulimit -d, or use --threads 1");
  } catch (const std::exception& error) {
    ldwhy::print_error(error.what());
  }
  return 2;
}
