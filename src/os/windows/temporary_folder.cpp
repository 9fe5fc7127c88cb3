#include "os/temporary_folder.hpp"

#include "os/native_paths.hpp"
#include "os/this_process.hpp"
#include "os/windows/plumbing.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

void remove_folder(const std::string& folder) {
  for (const DirectoryEntry& entry : disk::list(folder).or_empty()) {
    const std::string path = join_path(folder, entry.name);
    if (entry.kind == FileKind::Directory) {
      remove_folder(path);
    } else if (!DeleteFileW(system_path(path).c_str())) {
      RemoveDirectoryW(system_path(path).c_str());  // A link to a folder.
    }
  }
  RemoveDirectoryW(system_path(folder).c_str());
}

}  // namespace

std::string temporary_place(bool /*is_for_large_files*/) {
  std::string place(own_variable("TMPDIR").value_or(""));
  if (place.empty())
    place = narrowed(text_from([](wchar_t* room, DWORD size) { return GetTempPathW(size, room); }));
  return to_native_path(without_trailing_slashes(from_native_path(place)));
}

// It is as private as the place, which is the user's own unless a variable names another.
TemporaryFolder::TemporaryFolder()
    : path_(unused_name_in(seen_from(disk::working_directory(), from_native_path(temporary_place())))) {
  if (!CreateDirectoryW(system_path(path_).c_str(), nullptr)) {
    const int error = last_errno();
    throw SystemError("cannot make a folder in " + temporary_place(), error);
  }
}

TemporaryFolder::~TemporaryFolder() { remove_folder(path_); }

}  // namespace ldwhy
