#include "linker/scratch_outputs.hpp"

#include "linker/driver_words.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using enum PassedWord::Route;

struct WritingOption {
  enum class Value : uint8_t {
    File,          // After `=`, or the next word.
    OptionalFile,  // After `=` only.
    Folder,        // Which the linker makes.
  };
  std::string_view name;
  Value value = Value::File;
  size_t shortest = SIZE_MAX;
};

using Takes = WritingOption::Value;

constexpr auto kWritingOptions = std::to_array<WritingOption>({
    {"Map", Takes::File, 2},
    {"dependency-file", Takes::File, 4},
    {"out-implib", Takes::File, 4},
    {"reproduce"},
    {"why-extract"},
    {"print-archive-stats"},
    {"print-symbol-order"},
    {"print-symbol-counts"},
    {"time-trace-file"},
    {"opt-remarks-filename"},
    {"lto-obj-path"},
    {"time-trace", Takes::OptionalFile},
    {"stats", Takes::OptionalFile},
    {"print-gc-sections", Takes::OptionalFile},
    {"separate-debug-file", Takes::OptionalFile},
    {"thinlto-cache-dir", Takes::Folder},
});

// Values of -plugin-opt and -mllvm, before `=`.
constexpr std::array kWritingPluginOptions{
    "cache-dir",  "dwo_dir",     "obj-path",         "opt-remarks-filename",
    "stats-file", "fresolution", "info-output-file", "ltrans-objects"};

// -oFILE, and not one of the long options that start so.
bool is_joined_output(std::string_view word) {
  return word.starts_with("-o") && word.size() > 2 &&
         !starts_with_any(word, {"-oformat", "-omagic", "-orphan-handling", "-opt-remarks", "-optimize"});
}

bool may_write(const FileTree& files, const std::string& path) {
  const std::string folder(directory_of(files.absolute(path)));
  return disk::may_write(path) || (files.is_directory(folder) && disk::may_write(folder));
}

}  // namespace

ScratchOutputs::ScratchOutputs(const FileTree& files, const LinkCommand& command, const LinkerCall& call,
                               std::string scratch)
    : files_(files), command_(command), call_(call), scratch_(std::move(scratch)) {
  output_ = stand_in(call.line.output, "output");
  for (const auto& [source, object] : call.compiled_sources) originals_.emplace_back(object, source);
}

// What would keep the linker from writing the real file keeps it from writing this one. A build system makes
// the folders that it needs, and may be run by another user.
std::string ScratchOutputs::stand_in(const std::string& path, std::string_view name) {
  const std::string folder = format("{}/{}", scratch_, originals_.size());
  const std::string real = command_.locate(path);
  if (!command_.examined.sources.empty() || may_write(files_, real)) disk::make_private_folder(folder);
  std::string substitute = join_path(folder, name);
  if (files_.is_directory(real)) disk::make_private_folder(substitute);
  originals_.emplace_back(substitute, path);
  return substitute;
}

// Some linkers refuse to write over an input.
std::string ScratchOutputs::stand_in_for_input(const std::string& path) {
  const std::string real = command_.locate(path);
  if (const auto object = call_.compiled_sources.find(path);
      !files_.is_same_file(real, command_.locate(call_.line.output))) {
    return object == call_.compiled_sources.end() ? path : object->second;
  }
  disk::write(output_, files_.read(real)->bytes);
  return output_;
}

// Returns how many words the option now has.
size_t ScratchOutputs::redirect_linker_option(PassedWords& words, size_t at) {
  const std::string word = words[at].text;
  const LinkerOption option(word);
  const bool has_next = at + 1 < words.size();
  const std::string value(option.value.value_or(has_next ? std::string_view(words[at + 1].text) : ""));
  const auto set_value = [&](const std::string& text) -> size_t {
    if (option.value) {
      words[at].text.replace(word.size() - value.size(), value.size(), text);
      return 1;
    }
    if (!has_next || words[at + 1].route == Option) throw UsageError(format("{} lacks its value", word));
    words[at + 1].text = text;
    return 2;
  };
  if (word == "-o" || (word.starts_with("--") && option.is("output", 4))) return set_value(output_);
  if (is_joined_output(word)) {
    words[at].text = "-o" + output_;
    return 1;
  }
  for (const WritingOption& writing : kWritingOptions) {
    if (!option.is(writing.name, writing.shortest) || option.value == "" || value == "-") continue;
    if (writing.value == Takes::Folder) return set_value(join_path(scratch_, writing.name));
    if (writing.value == Takes::File || option.value) return set_value(stand_in(value, writing.name));
  }
  const bool is_passed_on = option.is("plugin-opt", 7) || option.is("mllvm");
  const std::string dashed = is_passed_on && !value.starts_with('-') ? '-' + value : value;
  const LinkerOption inner = is_passed_on ? LinkerOption(dashed) : option;
  if (inner.name.starts_with("thinlto-index-only") || inner.is("thinlto-emit-imports-files") ||
      inner.is("thinlto-emit-index-files")) {
    throw UsageError(format("{} writes beside its inputs", inner.name));
  }
  // LLVM saves the stages of ThinLTO beside the inputs.
  if (inner.is("save-temps") && (is_passed_on || call_.linker->family == LinkerProfile::Family::Lld)) {
    const size_t length = is_passed_on && !option.value ? 2 : 1;
    words.erase(words.begin() + static_cast<ptrdiff_t>(at),
                words.begin() + static_cast<ptrdiff_t>(at + length));
    return 0;
  }
  if (is_passed_on && inner.value && has(kWritingPluginOptions, inner.name))
    return set_value(value.substr(0, value.find('=') + 1) + join_path(scratch_, inner.name));
  return 1;
}

PassedWords ScratchOutputs::redirect(PassedWords words) {
  PassedWords redirected;
  const PassedWord::Route route = call_.through_driver ? Option : Linker;
  append(redirected, {{"-o", route}, {output_, route}});
  for (size_t at = 0, length = 1; at < words.size(); at += length) {
    PassedWord& word = words[at];
    length = word.route == Option && at + 1 < words.size() && words[at + 1].route == Value ? 2 : 1;
    if (word.route == Option) {
      if (names_output(word.text) || word.text.starts_with("-x")) continue;
    } else if (!word.text.starts_with('-')) {
      const bool is_value = word.is_for_linker() && at > 0 && words[at - 1].text.starts_with('-');
      if (!is_value) word.text = stand_in_for_input(word.text);
    } else {
      length = redirect_linker_option(words, at);
    }
    for (size_t i = 0; i < length; ++i) redirected.push_back(words[at + i]);
  }
  return redirected;
}

std::string ScratchOutputs::restore_paths(std::string_view text) const {
  std::string restored(text);
  for (const auto& [substitute, original] : originals_)
    restored = replace_all(restored, substitute, original);
  return replace_all(restored, scratch_ + '/', "");
}

}  // namespace ldwhy::linking
