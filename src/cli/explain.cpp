#include "commands/explain/explain.hpp"

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "cli/setup.hpp"
#include "diagnose/packages/review.hpp"
#include "formats/pe/file.hpp"
#include "formats/signatures.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/text_encoding.hpp"

namespace ldwhy {
namespace {

std::string log_text(const IoResult<std::string>& bytes, const std::string& name) {
  if (!bytes) throw SystemError(name, bytes.error);
  if (bytes->size() > kLongestLog)
    throw UsageError(format("{}: longer than {} MiB; pass its end, as tail does", name, kLongestLog >> 20));
  if (has_elf_magic(*bytes) || (has_dos_magic(*bytes) && has(*bytes, '\0')))
    throw UsageError(name + ": this is a program or a library, not a log: ask ldwhy check about it");
  if (is_compressed(*bytes)) throw UsageError(name + ": the log is compressed: unpack it first");
  return decoded_text(*bytes, name);
}

std::string read_input(const Strings& inputs) {
  if (inputs.empty() || inputs == Strings{"-"}) {
    if (is_terminal(Stream::Input))
      print_error(
          format("paste the error, and end it with {}", kRunsOnWindows ? "Ctrl-Z and Enter" : "Ctrl-D"));
    return log_text(read_standard_input(kLongestLog), "standard input");
  }
  const auto is_file = [](const std::string& input) {
    return disk::status(from_native_path(input)).error == 0;
  };
  const bool is_one_word = inputs.size() == 1 && tokens(inputs[0]).size() == 1;
  const bool is_text = !std::ranges::all_of(inputs, is_file);
  if (is_text && (!is_one_word || !parse_log(inputs[0]).errors.empty())) return join(inputs, " ");
  std::string text;
  for (const std::string& path : inputs) text += log_text(disk::read_stream(path, kLongestLog), path) + '\n';
  return text;
}

}  // namespace

int explain_command(CommandLine& line) {
  line.inputs("TEXT_OR_FILE", "A traceback or a log, or a file that holds one (default: standard input)", 0);
  line.output_options();
  line.threads_option();
  line.process_options();
  line.machine_options();
  line.gpu_options();
  const Options& options = line.parse();

  const CheckSetup& setup = CheckSetup::open(options);
  const std::string text = read_input(options.inputs);
  const NamedFiles here(setup.checker);
  const PastedLog log = parse_log(text);
  std::vector<Target> targets = explain_log(log, here);
  Strings problems;
  if (log.has_more) {
    problems.push_back(
        format("the log has more than {} different errors, and the rest were not read: pass it in parts",
               kMostPastedErrors));
  } else if (targets.empty()) {
    throw UsageError(
        "the text holds no error of a loader, a linker or a native import that ldwhy knows; "
        "ldwhy run -- COMMAND finds those that a program hides");
  }
  Report report{std::move(targets), std::move(problems), Question::Explains};
  review_packages(setup.checker, report);
  return deliver(std::move(report), options);
}

}  // namespace ldwhy
