#include "cli/commands.hpp"
#include "cli/watched_child.hpp"
#include "support/errors.hpp"

namespace ldwhy {
namespace {

class Run final : public Command {
  void declare(CommandLine& line) override {
    child_.declare(line);
    line.trailing(command_, "After the options: -- COMMAND [ARGUMENT...]");
  }

  int run(const Options& options) override {
    if (command_.empty()) throw UsageError("name what to run after --, as in: ldwhy run -- ./app");
    const Recording recording = record_run(child_.request(command_, options));
    return deliver_run(recording, command_, options);
  }

  WatchedChild child_{0};
  Words command_;
};

}  // namespace

std::unique_ptr<Command> make_run_command() { return std::make_unique<Run>(); }

}  // namespace ldwhy
