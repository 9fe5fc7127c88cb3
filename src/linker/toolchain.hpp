#pragma once

#include "linker/command.hpp"
#include "linker/profile.hpp"
#include "support/memo.hpp"
#include "support/subprocess.hpp"
#include "support/temporary_folder.hpp"

namespace ldwhy::linking {

// What the linker would be started with.
struct LinkerCall {
  const LinkerProfile* linker = nullptr;
  LinkLine line;
  bool through_driver = true;
  std::map<std::string, std::string> compiled_sources;  // From a source on the command to its object file.
  std::vector<std::string> files_with_editor_marks;

  // How the user's command would pass this option to the linker.
  std::vector<std::string> pass(const std::vector<std::string>& options) const;
};

// Asks compiler drivers and linkers about themselves. Nothing is linked, but a source file on a command is
// compiled, into a temporary folder that goes with this object.
class Toolchain {
 public:
  // `variables` are NAME=VALUE settings for the programs that are asked.
  Toolchain(const FileTree& files, std::vector<std::string> variables)
      : files_(files), variables_(std::move(variables)) {}

  // Throws UsageError if the command is not a link, or its driver refuses it.
  LinkerCall call_of(const LinkCommand& command) const;

 private:
  const SubprocessResult& ask(Subprocess question) const;
  const LinkerProfile& profile_of(Subprocess linker, const LinkLine& line) const;
  std::string compile(Subprocess compiler) const;

  const FileTree& files_;
  std::vector<std::string> variables_;
  Memo<SubprocessResult> answers_;
  Memo<LinkerProfile> profiles_;
  Memo<std::string> objects_;
  mutable std::mutex scratch_mutex_;
  mutable std::optional<TemporaryFolder> scratch_;
  mutable size_t scratch_files_ = 0;
};

}  // namespace ldwhy::linking
