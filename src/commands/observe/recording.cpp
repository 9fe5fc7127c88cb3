#include "commands/observe/recording.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <system_error>

#include "files/disk_tree.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

Recording record_run(const ChildRequest& request) {
  return {request.program, request.seconds, run_child(request)};
}

Recording record_import(ChildRequest request, const std::vector<std::string>& modules) {
  // In memory, so that no disk can be full and nothing is left behind. Python opens it by name for each
  // record.
  const int journal = memfd_create("ldwhy-journal", MFD_CLOEXEC);
  if (journal < 0) throw std::system_error(errno, std::generic_category(), "cannot keep a journal");
  const std::string path = format("/proc/{}/fd/{}", *DiskTree().link_target("/proc/self"), journal);
  append(request.arguments, probe_arguments(path, modules));
  request.may_handle_interrupts = false;
  Recording recording = record_run(request);
  recording.journal = read_journal(DiskTree().read(path)->bytes);
  close(journal);
  return recording;
}

std::string find_in_path(const std::string& word, std::string_view path_variable) {
  const DiskTree disk;
  if (has_slash(word)) return disk.exists(word) ? word : "";
  for (const std::string_view folder :
       split(path_variable.empty() ? "/usr/local/bin:/usr/bin:/bin" : path_variable, ":")) {
    std::string path = join_path(folder.empty() ? "." : folder, word);
    if (access(path.c_str(), X_OK) == 0 && !disk.is_directory(path)) return path;
  }
  return "";
}

}  // namespace ldwhy
