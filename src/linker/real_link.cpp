#include "linker/real_link.hpp"

#include <functional>

#include "linker/driver_words.hpp"
#include "linker/input_files.hpp"
#include "linker/scratch_outputs.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using enum RealLink::Outcome;

// The kernel takes at least 128 KiB of arguments and variables.
constexpr size_t kLongestCommand = 64 << 10;

std::string escaped_for_response_file(std::string_view word) {
  if (word.empty()) return "\"\"";
  std::string escaped;
  for (const char c : word) {
    if (has(kWhitespace, c) || c == '\\' || c == '"' || c == '\'') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

Strings folded_if_long(Strings arguments, const std::string& scratch) {
  std::string text;
  for (const std::string& word : arguments) text += escaped_for_response_file(word) + '\n';
  if (text.size() < kLongestCommand) return arguments;
  const std::string path = join_path(scratch, "arguments");
  if (const int error = disk::write(path, text)) throw SystemError("cannot write " + path, error);
  return {'@' + path};
}

// Last, where it overrides the command's own choice; but not as the value of an option.
void add_z_defs(const LinkLine& line, PassedWords& words) {
  const auto last = std::find_if(words.rbegin(), words.rend(), std::mem_fn(&PassedWord::is_for_linker));
  const bool goes_before = line.ends_in_open_option && last != words.rend();
  words.insert(goes_before ? last.base() - 1 : words.end(), {{"-z"}, {"defs", PassedWord::Route::LinkerToo}});
}

// An output that is not ELF, or is static, needs nothing.
void read_output(const FileTree& files, const std::string& path, RealLink& link) try {
  const ImageCache images(files);
  const auto image = images.open(path);
  if (!image || !(*image)->dynamic) return;
  const InputFile output(files, path, **image);
  for (const ElfDependency& dependency : output.image.dynamic->dependencies) {
    if (dependency.kind == ElfDependency::Kind::Needed) link.needed.emplace_back(dependency.name);
  }
  for (const LinkSymbol& symbol : output.dynamic_symbols()) {
    if (!symbol.is_defined() && !symbol.weak && !contains(symbol.name, "@"))
      link.undefined.emplace_back(symbol.name);
  }
} catch (const FormatError& error) {
  link = {Unknown, format("in its output, {}", error.what())};
}

}  // namespace

RealLink link_in_scratch(const FileTree& files, const Toolchain& toolchain, const LinkCommand& command,
                         const LinkerCall& call, bool forbids_undefined) try {
  const TemporaryFolder scratch;
  ScratchOutputs outputs(files, command, call, scratch.path());
  // The tools are given no response file of the user's, so they read no word that has not been checked.
  const size_t first = std::min(find_link_program(command.given).first + 1, command.given.size());
  const PassedWords words =
      take_apart(files, command, {command.given.begin() + static_cast<ptrdiff_t>(first), command.given.end()},
                 call.through_driver, call.readings);
  toolchain.trust_for(command).check_arguments(words);
  PassedWords redirected = outputs.redirect(words);
  if (forbids_undefined) add_z_defs(call.line, redirected);
  Strings arguments = put_together(redirected, call.through_driver);
  if (!call.compiled_sources.empty()) arguments.emplace_back(kAllowUnusedOptions);
  // gcc's LTO objects carry their assembler options, which may name a listing. The last name counts.
  if (call.through_driver && call.readings.driver == Reading::Gnu)
    arguments.emplace_back("-Wa,-an=/dev/null");
  Subprocess link = call.program;
  append(link.command, folded_if_long(std::move(arguments), scratch.path()));
  const SubprocessResult result = toolchain.run_in_scratch(std::move(link), scratch.path());
  RealLink real{result.succeeded() ? Linked : Refused, outputs.restore_paths(result.err)};
  if (result.succeeded()) {
    // Options such as --version end a linker before it links.
    if (!files.exists(outputs.output())) return {Unknown, "it makes no output"};
    read_output(files, outputs.output(), real);
  } else if (const auto obstacle = obstacle_in(result)) {
    return {Unknown, outputs.restore_paths(*obstacle)};
  } else if (trim(real.said).empty()) {
    real.said = format("it ends with status {}", result.status);
  }
  return real;
} catch (const UsageError& error) {
  return {Unknown, error.what()};
}

}  // namespace ldwhy::linking
