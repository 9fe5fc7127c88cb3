#pragma once

#include <atomic>

#include "linker/profile.hpp"
#include "linker/trust.hpp"
#include "os/subprocess.hpp"
#include "os/temporary_folder.hpp"
#include "support/memo.hpp"

namespace ldwhy::linking {

// What the linker would be started with.
struct LinkerCall {
  const LinkerProfile* linker = nullptr;
  LinkLine line;
  Subprocess program;  // The command's driver or linker, without its arguments.
  bool through_driver = true;
  Readings readings;
  std::map<std::string, std::string> compiled_sources;  // From a source on the command to its object file.
  Strings files_with_editor_marks;

  // How the user's command would pass this option to the linker.
  Strings pass(const Strings& options) const;
};

// What the user has told ldwhy about the programs that it starts.
struct ToolSettings {
  Strings variables;      // NAME=VALUE.
  Strings trusted_paths;  // From --trust.
  bool is_unconfined = false;
};

// Asks compiler drivers and linkers about themselves. A source file on a command is compiled, into a
// temporary folder that goes with this object.
class Toolchain {
 public:
  Toolchain(const FileTree& files, ToolSettings settings);

  // Throws UsageError if the command is not a link, may not be run, or its driver refuses it.
  LinkerCall call_of(const LinkCommand& command) const;
  Trust trust_for(const LinkCommand& command) const;
  // The program with its variables, to be run for this command.
  Subprocess program_of(const LinkCommand& command, const std::string& name) const;
  // Runs a tool with its temporary files in `scratch`, and no right to write elsewhere. Throws UsageError if
  // the kernel cannot see to that.
  SubprocessResult run_in_scratch(Subprocess subprocess, const std::string& scratch) const;
  // The same, once for each question, in this object's folder.
  const SubprocessResult& ask(const Subprocess& question) const;

 private:
  const std::string& scratch() const;
  const LinkerProfile& profile_of(Subprocess linker, const LinkLine& line) const;
  std::string compile(Subprocess compiler, bool writes_modules) const;

  const FileTree& files_;
  ToolSettings settings_;
  Memo<SubprocessResult> answers_;
  Memo<LinkerProfile> profiles_;
  Memo<std::string> objects_;
  Lazy<std::unique_ptr<TemporaryFolder>> scratch_;
  mutable std::atomic<size_t> scratch_files_ = 0;
};

// Why a run in a scratch folder failed, if that tells of this machine or of the scratch folder, and not of
// the command.
std::optional<std::string> obstacle_in(const SubprocessResult& result);

}  // namespace ldwhy::linking
