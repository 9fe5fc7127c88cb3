#include "cli/commands.hpp"
#include "files/disk_tree.hpp"
#include "os/subprocess.hpp"
#include "os/this_process.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/version.hpp"

namespace ldwhy {
namespace {

constexpr int kLoaderFailed = 127;
// clang and the checks recurse as deeply as the code nests.
constexpr uint64_t kStackSize = 256 << 20;

std::string program_beside_self() {
  const DiskTree disk;
  std::string program = join_path(directory_of(disk.canonical(own_program())), "ldwhy-port");
  if (!disk.exists(program)) {
    throw UsageError(
        format("{} is missing: install ldwhy's Debian packages, which bring ldwhy-port (the wheel does not), "
               "or install libclang-19-dev and build ldwhy again",
               program));
  }
  return program;
}

// Waits instead of replacing this process, so as to explain a program that cannot start.
int run_to_end(const Strings& words) {
  const SubprocessResult result = run_in_foreground(words);
  if (result.start_error) throw SystemError("cannot run " + words[0], result.start_error);
  if (result.signal) throw UsageError(format("{} was stopped: {}", words[0], describe_signal(result.signal)));
  if (result.status == kLoaderFailed)
    throw UsageError(format("{} does not load: install libclang1-19, which it needs", words[0]));
  return result.status;
}

}  // namespace

int port_command(CommandLine& line) {
  std::string target;
  std::string database;
  std::string sysroot;
  double seconds = 120;
  Strings flags;
  line.inputs("FILE", "Source files; with -p, the files and folders to keep to", 0);
  line.text("--target", target, "TRIPLET",
            "s390x, ppc64, ppc64le, aarch64, armhf, i686 or riscv64, or its GNU triplet");
  line.text("-p", database, "BUILD", "A compile_commands.json, or the folder that holds it");
  line.text("--sysroot", sysroot, "DIR", "The target's headers (default: those of its cross compiler)");
  line.number("--timeout", seconds, "SECONDS",
              "The processor time for one file (default: 120; 0 for no limit)");
  line.trailing(flags, "The compiler's flags follow --.");
  line.output_options();
  line.threads_option();
  line.policy_options();
  const Options& options = line.parse();

  if (target.empty())
    throw UsageError("name the architecture with --target, such as --target s390x-linux-gnu");
  if (database.empty() && options.inputs.empty())
    throw UsageError("name source files, or a build folder with -p");
  Strings words{
      program_beside_self(),    format("version={}", kVersion), "target=" + target,
      "database=" + database,   "sysroot=" + sysroot,           "format=" + options.format,
      "color=" + options.color, "fail-on=" + options.fail_on,   format("threads={}", options.threads)};
  words.push_back(format("timeout={}", seconds));
  if (options.audit) words.emplace_back("audit=yes");
  words.push_back(format("parent={}", own_process_id()));
  for (const std::string& input : options.inputs) words.push_back("input=" + input);
  for (const std::string& rule : options.ignored) words.push_back("ignore=" + rule);
  for (const std::string& flag : flags) words.push_back("flag=" + flag);
  allow_stack_of(kStackSize);
  return run_to_end(words);
}

}  // namespace ldwhy
