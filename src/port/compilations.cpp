#include "port/compilations.hpp"

#include <nlohmann/json.hpp>

#include "files/disk_tree.hpp"
#include "formats/command_words.hpp"
#include "port/syntax/names.hpp"
#include "port/syntax/unit.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "support/text_encoding.hpp"

namespace ldwhy::port {
namespace {

using Json = nlohmann::json;

constexpr size_t kMostResponseFiles = 1000;

const DiskTree& disk() {
  static const DiskTree tree;
  return tree;
}

std::string resolved(const std::string& directory, const std::string& path) {
  return is_absolute(path) ? path : join_path(directory, path);
}

void expand_response_files(Compilation& compilation) {
  Strings& flags = compilation.flags;
  size_t expanded = 0;
  for (auto word = flags.begin(); word != flags.end();) {
    if (!word->starts_with('@')) {
      ++word;
      continue;
    }
    const std::string path = resolved(compilation.directory, word->substr(1));
    const auto content = disk().read(path);
    if (!content || ++expanded > kMostResponseFiles) {
      compilation.problem =
          content ? format("its response file {} includes itself", shown_path(path))
                  : "its response file " + describe_io_error(disk(), shown_path(path), content.error);
      return;
    }
    try {
      const Strings inner = split_response_file(decoded_text(content->bytes, shown_path(path)));
      word = flags.insert(flags.erase(word), inner.begin(), inner.end());
    } catch (const UsageError& error) {
      compilation.problem = format("its response file {}", error.what());
      return;
    }
  }
}

// CMake puts each object under CMakeFiles/TARGET.dir.
std::string component_of(const Compilation& compilation) {
  constexpr std::string_view kFolder = "CMakeFiles/";
  const auto output = std::ranges::find(compilation.flags, "-o");
  if (output != compilation.flags.end() && output + 1 != compilation.flags.end()) {
    const std::string& object = output[1];
    const size_t start = object.find(kFolder);
    const size_t end = object.find(".dir/", start);
    if (end != std::string::npos) return object.substr(start + kFolder.size(), end - start - kFolder.size());
  }
  return has_slash(compilation.shown) ? std::string(directory_of(compilation.shown)) : ".";
}

Compilation completed(Compilation compilation) {
  expand_response_files(compilation);
  compilation.component = component_of(compilation);
  const auto content = disk().read_head(compilation.path, 1);
  if (!content && compilation.problem.empty())
    compilation.problem = std::generic_category().message(content.error);
  return compilation;
}

// Of `cd build && cc -c a.c`, the command that names the file.
Strings compiler_command(const std::string& line, std::string_view file) {
  std::vector<Strings> commands = split_shell_commands(line);
  for (Strings& command : commands) {
    if (std::ranges::any_of(command,
                            [&](const std::string& word) { return base_name(word) == base_name(file); }))
      return std::move(command);
  }
  return commands.empty() ? Strings() : std::move(commands.back());
}

Compilation from_entry(const Json& entry, const std::string& home) {
  const std::string directory = resolved(home, entry.at("directory").get<std::string>());
  const auto file = entry.at("file").get<std::string>();
  Strings words = entry.contains("arguments")
                      ? entry.at("arguments").get<Strings>()
                      : compiler_command(entry.at("command").get<std::string>(), file);
  const auto compiler = std::ranges::find_if(words, [](const std::string& word) {
    return !is_one_of(base_name(word), "ccache sccache distcc icecc env") && !contains(word, "=");
  });
  const std::string path = resolved(directory, file);
  if (compiler == words.end())
    return {.path = path,
            .shown = shown_path(path),
            .directory = directory,
            .component = ".",
            .problem = "its command is empty"};
  return completed({path, shown_path(path), directory, *compiler, Strings(compiler + 1, words.end())});
}

// Without the library's own name for the error.
std::string_view reason_of(const Json::exception& error) {
  const std::string_view message = error.what();
  return trim(message.substr(message.find(']') + 1));
}

std::vector<Compilation> all_entries(const std::string& path) {
  const auto content = disk().read(path);
  if (!content) {
    throw UsageError(
        describe_io_error(disk(), path, content.error) +
        " (CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON; for make, run bear -- make)");
  }
  std::vector<Compilation> compilations;
  Json entries;
  try {
    entries = Json::parse(decoded_text(content->bytes, path));
    if (!entries.is_array()) throw UsageError(path + ": not a list of compile commands");
    const std::string home(directory_of(disk().absolute(path)));
    for (const Json& entry : entries) compilations.push_back(from_entry(entry, home));
  } catch (const Json::exception& error) {
    const std::string where = entries.is_array() ? format("entry {}: ", compilations.size() + 1) : "";
    throw UsageError(format("{}: {}{}", path, where, reason_of(error)));
  }
  if (compilations.empty()) throw UsageError(path + " lists no file");
  return compilations;
}

}  // namespace

std::vector<Compilation> read_database(const std::string& place, const Strings& only,
                                       const Strings& more_flags) {
  const std::string path = disk().is_directory(place) ? join_path(place, "compile_commands.json") : place;
  std::vector<Compilation> all = all_entries(path);
  for (Compilation& compilation : all) append(compilation.flags, more_flags);
  if (only.empty()) return all;
  std::vector<bool> is_kept(all.size());
  for (const std::string& wanted : only) {
    bool is_listed = false;
    const std::string top = disk().canonical(wanted);
    for (size_t i = 0; i < all.size(); ++i) {
      const std::string file = disk().canonical(all[i].path);
      if (file == top || is_within(file, top)) is_kept[i] = is_listed = true;
    }
    if (!is_listed) throw UsageError(format("{} has no command for {}", path, wanted));
  }
  std::vector<Compilation> kept;
  for (size_t i = 0; i < all.size(); ++i) {
    if (is_kept[i]) kept.push_back(std::move(all[i]));
  }
  return kept;
}

std::vector<Compilation> named_files(const Strings& paths, const Strings& flags) {
  std::vector<Compilation> compilations;
  for (const std::string& path : paths) {
    if (disk().is_directory(path) || path.ends_with(".json")) {
      throw UsageError(
          format("{} is not a source file; for a build folder or its compile_commands.json, use -p", path));
    }
    compilations.push_back(completed({disk().absolute(path), path, disk().working_directory(), "", flags}));
  }
  return compilations;
}

}  // namespace ldwhy::port
