#include "commands/explain/explain.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "cli/check_setup.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/deliver.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/text_encoding.hpp"

namespace ldwhy {
namespace {

void refuse_what_is_not_text(std::string_view bytes, const std::string& name) {
  if (has_elf_magic(bytes))
    throw UsageError(name + ": this is a program or a library, not a log: ask ldwhy check about it");
  for (const std::string_view magic : {"\x1f\x8b", "PK\3\4", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd", "BZh9"}) {
    if (bytes.starts_with(magic)) throw UsageError(name + ": the log is compressed: unpack it first");
  }
}

// Not through the file tree, which refuses pipes.
std::string read_stream(std::FILE* stream, const std::string& name) {
  std::string text;
  std::vector<char> buffer(1 << 16);
  while (const size_t length = std::fread(buffer.data(), 1, buffer.size(), stream)) {
    text.append(buffer.data(), length);
    if (text.size() > kLongestLog)
      throw UsageError(format("{}: longer than {} MiB; pass its end, as tail does", name, kLongestLog >> 20));
    if (std::feof(stream)) break;
  }
  if (std::ferror(stream)) throw UsageError(format("{}: {}", name, std::strerror(errno)));
  refuse_what_is_not_text(text, name);
  return decoded_text(text, name);
}

std::string read_input(const Words& inputs) {
  if (inputs.empty() || inputs == Words{"-"}) {
    if (isatty(STDIN_FILENO)) print_error("paste the error, and end it with Ctrl-D");
    return read_stream(stdin, "standard input");
  }
  const auto is_file = [](const std::string& input) { return access(input.c_str(), F_OK) == 0; };
  const bool is_one_word = inputs.size() == 1 && tokens(inputs[0]).size() == 1;
  const bool is_text = !std::ranges::all_of(inputs, is_file);
  if (is_text && (!is_one_word || !parse_log(inputs[0]).errors.empty())) return join(inputs, " ");
  std::string text;
  for (const std::string& path : inputs) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    if (!file) throw UsageError(format("{}: {}", path, std::strerror(errno)));
    text += read_stream(file.get(), path) + '\n';
  }
  return text;
}

class Explain final : public Command {
  void declare(CommandLine& line) override {
    line.inputs("TEXT_OR_FILE", "A traceback or a log, or a file that holds one (default: standard input)",
                0);
    line.output_options();
    line.threads_option();
    line.process_options();
    line.machine_options();
  }

  int run(const Options& options) override {
    const CheckSetup& setup = CheckSetup::open(options);
    const std::string text = read_input(options.inputs);
    const ThisMachine here(setup.checker);
    const PastedLog log = parse_log(text);
    std::vector<Target> targets = explain_log(log, here);
    std::vector<std::string> problems;
    if (log.has_more) {
      problems.push_back(
          format("the log has more than {} different errors, and the rest were not read: pass it in parts",
                 kMostPastedErrors));
    } else if (targets.empty()) {
      throw UsageError(
          "the text holds no error of a loader, a linker or a native import that ldwhy knows; "
          "ldwhy run -- COMMAND finds those that a program hides");
    }
    return deliver({std::move(targets), std::move(problems), Question::Explains}, setup.policy, options);
  }
};

}  // namespace

std::unique_ptr<Command> make_explain_command() { return std::make_unique<Explain>(); }

}  // namespace ldwhy
