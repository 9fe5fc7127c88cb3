#include "cli/options.hpp"

#include <CLI/CLI.hpp>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "loader/processor.hpp"
#include "report/formats.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace ldwhy {
namespace {

using Words = std::vector<std::string>;

// One value for each use, so that it does not swallow the paths that follow.
CLI::Option* add_repeatable(CLI::App& command, const char* name, Words& values, const char* type,
                            const char* help) {
  return command.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

void add_output_options(CLI::App& command, Options& options, const Words& formats) {
  command.add_option("--format", options.format, "The form of the report")
      ->type_name("")
      ->check(CLI::IsMember(formats));
  command
      .add_option("--color", options.color, "Colour in text (default: on a terminal, unless NO_COLOR is set)")
      ->type_name("")
      ->check(CLI::IsMember({"auto", "always", "never"}));
}

void add_machine_options(CLI::App& command, Options& options) {
  const char* group = "The target machine";
  command
      .add_option("--root", options.root, "Its root file system, with its own loader, cache and C library")
      ->type_name("DIR")
      ->group(group);
  add_repeatable(command, "--env", options.variables, "NAME=VALUE",
                 "A loader variable (default: ldwhy's own, or none with --root)")
      ->group(group);
  command.add_option("--cpu", options.cpu, "Its processor level: " + join(cpu_level_names(), ", "))
      ->type_name("LEVEL")
      ->check(CLI::IsMember(cpu_level_names()).description(""))
      ->group(group);
  command.add_option("--page-size", options.page_size, "Its page size, such as 65536 or 64K")
      ->type_name("N")
      ->transform(CLI::AsSizeValue(false).description(""))
      ->group(group);
  add_repeatable(command, "--search", options.search_trees, "DIR", "Another tree to look in for explanations")
      ->group(group);
}

void add_process_options(CLI::App& command, Options& options) {
  const char* group = "The process";
  command.add_option("--host", options.host, "The program that opens the library with RTLD_NOW")
      ->type_name("PROGRAM")
      ->group(group);
  // Triggered as they are parsed, since the order between the two matters.
  const auto add_earlier = [&](const char* name, bool global, const char* help) {
    const auto record = [&options, global](const std::string& path) {
      options.earlier_files.push_back({path, global});
    };
    command.add_option_function<std::string>(name, record, help)
        ->type_name("FILE")
        ->trigger_on_parse()
        ->group(group);
  };
  add_earlier("--after", false, "Opened earlier in that process");
  add_earlier("--after-global", true, "Opened earlier with RTLD_GLOBAL");
}

void add_policy_options(CLI::App& command, Options& options) {
  const char* group = "What counts";
  command.add_flag("--audit", options.audit, "Also warn of what loads here but is fragile elsewhere")
      ->group(group);
  command.add_option("--fail-on", options.fail_on, "The least severity that gives exit status 1")
      ->type_name("")
      ->check(CLI::IsMember({"error", "warning"}))
      ->group(group);
  add_repeatable(command, "--ignore", options.ignored, "CAUSE[:GLOB]",
                 "Drop this cause, or drop it for matching files")
      ->group(group);
}

CLI::App& add_command(CLI::App& app, Options& options, const char* name, int (*run)(const Options&),
                      const char* help) {
  CLI::App& command = *app.add_subcommand(name, help)->group("Commands");
  command.callback([&options, run] { options.command = run; });
  return command;
}

void add_check(CLI::App& app, Options& options) {
  CLI::App& command = add_command(app, options, "check", check_command,
                                  "Will these files and folders load? (the default command)");
  command.add_option("PATH", options.inputs, "Programs, libraries and folders")->type_name("")->required();
  add_output_options(command, options, report_format_names());
  command.add_option("--threads", options.threads, "How many threads to use (default: one for each core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
  add_process_options(command, options);
  add_machine_options(command, options);
  add_policy_options(command, options);
}

void add_tree(CLI::App& app, Options& options) {
  CLI::App& command = add_command(app, options, "tree", tree_command,
                                  "Which file answers each dependency, and by which rule?");
  command.add_option("FILE", options.inputs, "A program or library")->type_name("")->required()->expected(1);
  add_output_options(command, options, tree_format_names());
  command
      .add_option("--symbol", options.symbol,
                  "Show who binds this symbol to whom; a name, mangled or not, or a glob")
      ->type_name("NAME");
  add_process_options(command, options);
  add_machine_options(command, options);
  add_policy_options(command, options);
}

bool names_command_or_help(const CLI::App& app, const std::string& word) {
  return has(Words{"-h", "--help", "--version"}, word) ||
         !app.get_subcommands([&](const CLI::App* command) { return command->get_name() == word; }).empty();
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
  Options options;
  CLI::App app(
      "Tells whether a native library will load, here or on another machine, why not, and what to change.",
      "ldwhy");
  app.set_version_flag("--version", std::string("ldwhy ") + kVersion);
  app.require_subcommand(1);
  app.footer(
      "Exit status: 0 no error found, 1 an error found, 2 wrong usage or an input that cannot be read.");
  add_check(app, options);
  add_tree(app, options);

  Words words(argv + 1, argv + argc);
  if (words.empty()) throw UsageError("name a file or folder to check, or see ldwhy --help");
  if (!names_command_or_help(app, words[0])) words.insert(words.begin(), "check");
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    std::ostringstream answer;
    app.exit(request, answer);
    write_standard_output(answer.str());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + " (see ldwhy --help)");
  }
  return options;
}

}  // namespace ldwhy
