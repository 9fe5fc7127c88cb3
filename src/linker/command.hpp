#pragma once

#include "files/file_tree.hpp"
#include "formats/command_words.hpp"
#include "linker/link_line.hpp"
#include "support/paths.hpp"

namespace ldwhy::linking {

// A link as someone would type it: a compiler driver or a linker, and its arguments.
class LinkCommand {
 public:
  struct Word {
    std::string text;
    std::optional<size_t> response_file{};  // Which of the command's own @FILE words it came from.
  };

  // The words that the user did not type.
  struct Examined {
    Strings sources{};  // The build tree or the .pc files that they are from.
    size_t first_word = 0;
  };

  // Expands response files. Throws UsageError if one cannot be read or includes itself.
  LinkCommand(const FileTree& files, const Strings& typed, std::string folder);

  std::string directory;  // Where it runs; empty for here.
  Strings given;          // Before any expansion or change.
  std::vector<Word> words;
  Examined examined;
  Strings files_with_editor_marks;

  // From a path in the command to one that is good here, and back.
  std::string locate(std::string_view path) const { return seen_from(directory, path); }
  std::string spell(const FileTree& files, const std::string& path) const;

  void insert(size_t position, const Strings& texts);
  void replace(size_t position, const Strings& texts);
  // A response file stays folded unless a change fell inside it.
  Strings as_typed() const;

  // The words that `word` stands for: itself, or for @FILE what that file holds.
  Strings expand(const FileTree& files, const std::string& word, Strings& marked_files,
                 Reading reading = Reading::AsMeant) const;

 private:
  struct ResponseFile {
    std::string word;
    bool is_intact = true;
  };
  std::vector<ResponseFile> response_files_;
};

enum class ProgramKind : uint8_t { Driver, Linker, Other };

// Where the program is, after any `ccache` or `env NAME=VALUE`, and what its name says that it is.
std::pair<size_t, ProgramKind> find_link_program(const Strings& words);

}  // namespace ldwhy::linking
