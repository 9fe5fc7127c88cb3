#pragma once

#include "linker/passed_words.hpp"
#include "linker/toolchain.hpp"

namespace ldwhy::linking {

// Moves all that a link would write into a scratch folder.
class ScratchOutputs {
 public:
  ScratchOutputs(const FileTree& files, const LinkCommand& command, const LinkerCall& call,
                 std::string scratch);

  // Sources become the objects that were compiled from them. Throws UsageError for an option that writes
  // beside the inputs.
  PassedWords redirect(PassedWords words);
  const std::string& output() const { return output_; }
  // A program's message, with the command's own paths back in it.
  std::string restore_paths(std::string_view text) const;

 private:
  std::string stand_in(const std::string& path, std::string_view name);
  std::string stand_in_for_input(const std::string& path);
  size_t redirect_linker_option(PassedWords& words, size_t at);

  const FileTree& files_;
  const LinkCommand& command_;
  const LinkerCall& call_;
  std::string scratch_;
  std::vector<std::pair<std::string, std::string>> originals_;
  std::string output_;
};

}  // namespace ldwhy::linking
