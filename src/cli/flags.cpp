#include <cstdio>

#include "cli/check_setup.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "report/flags_report.hpp"
#include "report/text_report.hpp"

namespace ldwhy {
namespace {

class Flags final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("PACKAGE", "pkg-config packages, or their .pc files");
    line.flag("--static", request_.embeds_dependencies,
              "Embed their dependencies too, where those have archives");
    line.flag("--pic", request_.for_shared_library,
              "For a shared library: embed only what is position-independent");
    line.text("--cc", request_.compiler, "COMMAND", "The compiler that will link (default: $CC, or cc)");
    line.repeatable("--trust", trusted_, "PATH",
                    "A program, or a folder of them, that the .pc files may have ldwhy run");
    line.flag("--unconfined", is_unconfined_,
              "Let the compiler and linker write outside their temporary folder");
    line.output_options({"text", "json"});
    line.variables_option();
    line.search_option();
    line.policy_options();
  }

  int run(const Options& options) override {
    const CheckSetup& setup = CheckSetup::open(options);
    request_.packages = options.inputs;
    if (request_.compiler.empty()) request_.compiler = setup.system.settings.variables.get("CC");
    const linking::LinkTools tools(setup.inventory, {options.variables, trusted_, is_unconfined_});
    linking::EmbeddingFlags result = find_embedding_flags(tools, request_);
    setup.policy.apply(result.report);
    // Standard output holds the flags alone, so that `$(ldwhy flags …)` works.
    if (options.format == "text" && !result.report.targets[0].findings.empty()) {
      std::fputs(render_text(result.report, describe_standard_output(options.color)).c_str(), stderr);
    }
    write_standard_output(options.format == "json" ? render_json(result) : render_flags(result.flags));
    return setup.policy.exit_status(result.report);
  }

  linking::FlagsRequest request_;
  Words trusted_;
  bool is_unconfined_ = false;
};

}  // namespace

std::unique_ptr<Command> make_flags_command() { return std::make_unique<Flags>(); }

}  // namespace ldwhy
