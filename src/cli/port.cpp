#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>

#include "cli/commands.hpp"
#include "files/disk_tree.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/version.hpp"

namespace ldwhy {
namespace {

constexpr int kLoaderFailed = 127;

// clang and the checks recurse as deeply as the code nests. A program gets its stack's room as it starts.
void allow_deep_stack() {
  constexpr rlim_t kStackSize = 256 << 20;
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::min(kStackSize, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
}

std::string program_beside_self() {
  const DiskTree disk;
  std::string program = join_path(directory_of(disk.canonical("/proc/self/exe")), "ldwhy-port");
  if (!disk.exists(program)) {
    throw UsageError(
        format("{} is missing: install ldwhy's Debian packages, which bring ldwhy-port (the wheel does not), "
               "or install libclang-19-dev and build ldwhy again",
               program));
  }
  return program;
}

// Waits instead of replacing this process, so as to explain a program that cannot start.
int run_to_end(Words words) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::signal(SIGCHLD, SIG_DFL);  // Where it is ignored, a child's status is lost.
  pid_t child = 0;
  if (const int error = posix_spawn(&child, arguments[0], nullptr, nullptr, arguments.data(), environ)) {
    throw std::system_error(error, std::generic_category(), "cannot run " + words[0]);
  }
  int status = 0;
  if (waitpid(child, &status, 0) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot wait for " + words[0]);
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE) raise(SIGPIPE);
  if (WIFSIGNALED(status))
    throw std::runtime_error(format("{} was stopped: {}", words[0], strsignal(WTERMSIG(status))));
  if (WEXITSTATUS(status) == kLoaderFailed) {
    throw UsageError(format("{} does not load: install libclang1-19, which it needs", words[0]));
  }
  return WEXITSTATUS(status);
}

class Port final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("FILE", "Source files; with -p, the files and folders to keep to", 0);
    line.text("--target", target_, "TRIPLET",
              "s390x, ppc64, ppc64le, aarch64, armhf, i686 or riscv64, or its GNU triplet");
    line.text("-p", database_, "BUILD", "A compile_commands.json, or the folder that holds it");
    line.text("--sysroot", sysroot_, "DIR", "The target's headers (default: those of its cross compiler)");
    line.number("--timeout", seconds_, "SECONDS",
                "The processor time for one file (default: 120; 0 for no limit)");
    line.trailing(flags_, "The compiler's flags follow --.");
    line.output_options();
    line.threads_option();
    line.policy_options();
  }

  int run(const Options& options) override {
    if (target_.empty())
      throw UsageError("name the architecture with --target, such as --target s390x-linux-gnu");
    if (database_.empty() && options.inputs.empty())
      throw UsageError("name source files, or a build folder with -p");
    Words words{
        program_beside_self(),    format("version={}", kVersion), "target=" + target_,
        "database=" + database_,  "sysroot=" + sysroot_,          "format=" + options.format,
        "color=" + options.color, "fail-on=" + options.fail_on,   format("threads={}", options.threads)};
    words.push_back(format("timeout={}", seconds_));
    words.push_back(format("parent={}", getpid()));
    for (const std::string& input : options.inputs) words.push_back("input=" + input);
    for (const std::string& rule : options.ignored) words.push_back("ignore=" + rule);
    for (const std::string& flag : flags_) words.push_back("flag=" + flag);
    allow_deep_stack();
    return run_to_end(std::move(words));
  }

  std::string target_;
  std::string database_;
  std::string sysroot_;
  double seconds_ = 120;
  Words flags_;
};

}  // namespace

std::unique_ptr<Command> make_port_command() { return std::make_unique<Port>(); }

}  // namespace ldwhy
