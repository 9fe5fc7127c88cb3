#pragma once

#include <set>

#include "commands/observe/recorded_process.hpp"

namespace ldwhy {

// Copies the code that appeared during the run and that a failing process uses, since a bundle takes its
// files away again before they can be judged. It holds nothing open, which could block an unmount.
class FileKeeper {
 public:
  FileKeeper();

  // While the process is stopped.
  void keep_files_of(const RecordedProcess& process);
  // Those that are no longer there.
  std::vector<GoneFile> finish() &&;

 private:
  bool is_on_new_mount(const std::string& path) const;
  bool is_new_folder(const std::string& path) const;
  void keep_folder(const std::string& folder);
  void keep(const std::string& path, bool is_named);

  FileTime start_;
  Strings old_mounts_;
  Strings new_mounts_;
  std::set<std::pair<std::string, FileTime>> listed_;
  std::set<std::string> walked_;
  std::map<std::string, std::pair<FileTime, GoneFile>> kept_;
  uint64_t bytes_ = 0;
  // With some of a bundle's libraries missing, the model would blame their absence.
  bool is_overfull_ = false;
};

}  // namespace ldwhy
