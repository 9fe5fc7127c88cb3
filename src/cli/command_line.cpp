#include "cli/command_line.hpp"

#include <CLI/CLI.hpp>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "loader/target_system.hpp"
#include "report/formats.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace ldwhy {
namespace {

constexpr const char* kMachineGroup = "The target machine";
constexpr const char* kProcessGroup = "The process";
constexpr const char* kPolicyGroup = "What counts";

// One value for each use, so that it does not swallow the paths that follow.
CLI::Option* add_repeatable(CLI::App& command, const char* name, Words& values, const char* type,
                            const char* help) {
  return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

const CommandEntry* find_command(std::string_view name) {
  const auto* found = std::ranges::find(kCommands, name, &CommandEntry::name);
  return found == kCommands.end() ? nullptr : found;
}

void take_trailing(Words& words, Words& trailing) {
  const auto dashes = std::ranges::find(words, "--");
  if (dashes == words.end()) return;
  trailing.assign(dashes + 1, words.end());
  words.erase(dashes, words.end());
}

}  // namespace

void CommandLine::inputs(const char* name, const char* help, int least, int most) {
  CLI::Option* option = command_.add_option(name, options_.inputs, help)->type_name("")->required(least > 0);
  if (most != kAnyNumber) option->expected(std::max(least, 1), most)->allow_extra_args(most > 1);
}

void CommandLine::trailing(Words& words, const char* usage) {
  trailing_ = &words;
  command_.footer(usage);
}

void CommandLine::flag(const char* name, bool& value, const char* help) {
  command_.add_flag(name, value, help);
}

void CommandLine::text(const char* name, std::string& value, const char* type, const char* help) {
  command_.add_option(name, value, help)->type_name(type);
}

void CommandLine::number(const char* name, double& value, const char* type, const char* help) {
  command_.add_option(name, value, help)->type_name(type)->check(CLI::NonNegativeNumber.description(""));
}

void CommandLine::repeatable(const char* name, Words& values, const char* type, const char* help) {
  add_repeatable(command_, name, values, type, help);
}

void CommandLine::list(const char* name, Words& values, const char* type, const char* help) {
  command_.add_option(name, values, help)->type_name(type);
}

void CommandLine::output_options() { output_options(report_format_names()); }

void CommandLine::output_options(const Words& formats) {
  command_.add_option("--format", options_.format, "The form of the report")
      ->type_name("")
      ->check(CLI::IsMember(formats));
  command_
      .add_option("--color", options_.color,
                  "Colour in text (default: on a terminal, unless NO_COLOR is set)")
      ->type_name("")
      ->check(CLI::IsMember({"auto", "always", "never"}));
}

void CommandLine::threads_option() {
  command_.add_option("--threads", options_.threads, "How many threads to use (default: one for each core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

void CommandLine::python_option() {
  command_.add_option("--python", options_.python, "The Python interpreter, or its environment")
      ->type_name("PROGRAM")
      ->group(kProcessGroup);
}

void CommandLine::process_options() {
  command_.add_option("--host", options_.host, "The program that opens the library with RTLD_NOW")
      ->type_name("PROGRAM")
      ->group(kProcessGroup);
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
  python_option();
}

void CommandLine::machine_options() {
  command_
      .add_option("--root", options_.root, "Its root file system, with its own loader, cache and C library")
      ->type_name("DIR")
      ->group(kMachineGroup);
  variables_option();
  command_.add_option("--cpu", options_.cpu, "Its processor level: " + join(cpu_level_names(), ", "))
      ->type_name("LEVEL")
      ->check(CLI::IsMember(cpu_level_names()).description(""))
      ->group(kMachineGroup);
  command_.add_option("--page-size", options_.page_size, "Its page size, such as 65536 or 64K")
      ->type_name("N")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->group(kMachineGroup);
  search_option();
}

void CommandLine::variables_option() {
  add_repeatable(command_, "--env", options_.variables, "NAME=VALUE",
                 "A loader variable (default: ldwhy's own, or none with --root)")
      ->group(kMachineGroup);
}

void CommandLine::search_option() {
  add_repeatable(command_, "--search", options_.search_trees, "DIR",
                 "Another tree to look in for explanations")
      ->group(kMachineGroup);
}

void CommandLine::check_options() {
  output_options();
  threads_option();
  process_options();
  machine_options();
  policy_options();
}

void CommandLine::policy_options() {
  command_.add_flag("--audit", options_.audit, "Also warn of what loads here but is fragile elsewhere")
      ->group(kPolicyGroup);
  command_.add_option("--fail-on", options_.fail_on, "The least severity that gives exit status 1")
      ->type_name("")
      ->check(CLI::IsMember({"error", "warning"}))
      ->group(kPolicyGroup);
  add_repeatable(command_, "--ignore", options_.ignored, "CAUSE[:GLOB]",
                 "Drop this cause, or drop it for matching files")
      ->group(kPolicyGroup);
}

Invocation parse_command_line(Words words) {
  if (words.empty()) throw UsageError("name a file or folder to check, or see ldwhy --help");
  if (!find_command(words[0]) && !has(Words{"-h", "--help", "--version"}, words[0]))
    words.insert(words.begin(), "check");

  CLI::App app(
      "Tells whether a native library will load, here or on another machine, why not, and what to change.",
      "ldwhy");
  app.set_version_flag("--version", std::string("ldwhy ") + kVersion);
  app.require_subcommand(1);
  Invocation invocation;
  if (const CommandEntry* entry = find_command(words[0])) {
    invocation.command = entry->make();
    Words* trailing = nullptr;
    CommandLine line(*app.add_subcommand(entry->name, entry->summary), invocation.options, trailing);
    invocation.command->declare(line);
    if (trailing) take_trailing(words, *trailing);
  } else {
    for (const CommandEntry& listed : kCommands)
      app.add_subcommand(listed.name, listed.summary)->group("Commands");
  }
  app.footer(
      "Exit status: 0 no error found, 1 an error found, 2 wrong usage or an input that cannot be read.");

  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream answer;
    app.exit(request, answer);
    write_standard_output(answer.str());
    return {};
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + " (see ldwhy --help)");
  }
  return invocation;
}

}  // namespace ldwhy
