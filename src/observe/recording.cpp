#include "observe/recording.hpp"

#include <unistd.h>

#include "files/disk_tree.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kLogName = "loader";

Recording record(ChildRequest request, const RecordFolder& folder) {
  request.variables.push_back(format("LD_DEBUG={}", kLoaderLogTopics));
  request.variables.push_back("LD_DEBUG_OUTPUT=" + join_path(folder.path(), kLogName));
  Recording recording{request.program, request.seconds, run_child(request)};
  const DiskTree disk;
  const auto entries = disk.list(folder.path());
  for (const DirectoryEntry& entry : *entries) {
    if (entry.name.starts_with(kLogName))
      append(recording.processes, read_loader_log(disk.read(join_path(folder.path(), entry.name))->bytes));
  }
  std::ranges::stable_sort(recording.processes, {}, &RecordedProcess::pid);
  return recording;
}

}  // namespace

Recording record_run(ChildRequest request) { return record(std::move(request), RecordFolder()); }

Recording record_import(ChildRequest request, const std::vector<std::string>& modules) {
  const RecordFolder folder;
  const std::string journal = join_path(folder.path(), "journal");
  append(request.arguments, probe_arguments(journal, modules));
  Recording recording = record(std::move(request), folder);
  recording.journal = read_journal(DiskTree().read(journal)->bytes);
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
