// The two commands that ask the compiler and the linker: `link` and `flags`.

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/link_run.hpp"
#include "cli/setup.hpp"
#include "commands/flags/embedding_flags.hpp"
#include "diagnose/link/judge_link.hpp"
#include "findings/facts/build_steps.hpp"
#include "report/formats.hpp"
#include "report/sentence.hpp"
#include "support/errors.hpp"

namespace ldwhy {
namespace {

void declare_tools(CommandLine& line, linking::ToolSettings& settings, const Strings& formats = {}) {
  line.repeatable("--trust", settings.trusted_paths, "PATH",
                  "A program, or a folder of them, that a build tree or a .pc file may have ldwhy run");
  line.flag("--unconfined", settings.is_unconfined,
            "Let the compiler and linker write outside their temporary folder");
  line.local_options(formats);
}

linking::LinkTools open_tools(const Options& options, linking::ToolSettings settings) {
  settings.variables = options.variables;
  return {CheckSetup::open(options).inventory, std::move(settings)};
}

}  // namespace

int link_command(CommandLine& line) {
  std::string build_tree;
  Strings command;
  LinkOptions own;
  line.inputs("TARGET", "With -p, the one target to judge", 0, 1);
  line.text("-p,--build", build_tree, "DIR", "A build tree of CMake (Makefiles or Ninja) or Meson");
  line.trailing(command, "-- COMMAND...");
  line.flag("--run", own.runs,
            "Really run the command, as a step of a build; without this nothing is written");
  line.text("--host", own.host, "PROGRAM",
            "The program that will open the output, and may define its symbols");
  line.repeatable("--allow-undefined", own.allowed, "GLOB",
                  "Symbols that a shared library may leave to its host");
  line.python_option();
  line.threads_option();
  declare_tools(line, own.tools);
  const Options& options = line.parse();

  if (build_tree.empty() == command.empty() || (build_tree.empty() && !options.inputs.empty())) {
    throw UsageError("link takes either `-- COMMAND...` or `-p BUILD [TARGET]`");
  }
  if (own.runs && command.empty()) throw UsageError("--run takes `-- COMMAND...`, and no build tree");
  if (own.runs) return run_link(options, own, command);
  const CheckSetup& setup = CheckSetup::open(options);
  const linking::LinkTools tools = open_tools(options, own.tools);
  const linking::LinkSettings settings = link_settings(options, own, setup);
  if (!build_tree.empty()) {
    return deliver(
        judge_build_tree(tools, settings, build_tree, options.inputs.empty() ? "" : options.inputs[0]),
        options);
  }
  const int status = deliver(
      Report{{judge_link(tools, settings, {setup.system.files, command, ""})}, {}, Question::Links}, options);
  // Whoever has put this into a build sees it pass, and then misses the file.
  if (options.format == "text") write_standard_output(words(fact::nothing_was_written()) + '\n');
  return status;
}

int flags_command(CommandLine& line) {
  linking::FlagsRequest request;
  linking::ToolSettings tool_settings;
  line.inputs("PACKAGE", "pkg-config packages, or their .pc files");
  line.flag("--static", request.embeds_dependencies,
            "Embed their dependencies too, where those have archives");
  line.flag("--pic", request.for_shared_library,
            "For a shared library: embed only what is position-independent");
  line.text("--cc", request.compiler, "COMMAND", "The compiler that will link (default: $CC, or cc)");
  declare_tools(line, tool_settings, {"text", "json"});
  const Options& options = line.parse();

  const CheckSetup& setup = CheckSetup::open(options);
  request.packages = options.inputs;
  if (request.compiler.empty()) request.compiler = setup.system.settings.variables.get("CC");
  const linking::LinkTools tools = open_tools(options, tool_settings);
  Report report{{find_embedding_flags(tools, request)}, {}, Question::Links};
  setup.policy.apply(report);
  const Target& target = report.targets[0];
  // Standard output holds the flags alone, so that `$(ldwhy flags …)` works.
  if (options.format == "text" && !target.findings.empty())
    write_standard_error(render_text(report, describe_standard_output(options.color)));
  write_standard_output(options.format == "json" ? render_json(report) : render_flags(*target.flags));
  return setup.policy.exit_status(report);
}

}  // namespace ldwhy
