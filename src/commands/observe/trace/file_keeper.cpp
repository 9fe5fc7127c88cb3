#include "commands/observe/trace/file_keeper.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <ctime>

#include "files/disk_tree.hpp"
#include "files/walk.hpp"
#include "formats/signatures.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kMostBytes = uint64_t{1} << 30;
constexpr size_t kMostEntries = 20000;

Strings mount_points() {
  const std::string table = disk::read_stream("/proc/self/mounts").or_empty();
  Strings points;
  for (const std::string_view line : tokens(table, "\n")) {
    if (const auto fields = tokens(line, " "); fields.size() > 1)
      points.push_back(replace_all(fields[1], "\\040", " "));
  }
  return points;
}

// By the clock that stamps files.
FileTime now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME_COARSE, &time);
  return {time.tv_sec, time.tv_nsec};
}

// When it was born, or last changed. Zero if that is not known.
FileTime time_of(const std::string& path, unsigned which) {
  struct statx status{};
  if (statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, which, &status) != 0 ||
      (status.stx_mask & which) == 0)
    return {};
  const statx_timestamp& time = which == STATX_BTIME ? status.stx_btime : status.stx_ctime;
  return {time.tv_sec, time.tv_nsec};
}

}  // namespace

FileKeeper::FileKeeper() : start_(now()), old_mounts_(mount_points()) {}

bool FileKeeper::is_on_new_mount(const std::string& path) const {
  return std::ranges::any_of(new_mounts_, [&](const std::string& point) { return is_within(path, point); });
}

bool FileKeeper::is_new_folder(const std::string& path) const {
  return path != "/" && (is_on_new_mount(path) || time_of(path, STATX_BTIME) >= start_);
}

void FileKeeper::keep_files_of(const RecordedProcess& process) {
  if (process.has_other_root || is_overfull_) return;
  new_mounts_ = mount_points();
  std::erase_if(new_mounts_, [&](const std::string& point) { return has(old_mounts_, point); });
  Strings files{process.program};
  for (const RecordedOpening& one : process.openings) {
    if (one.existed) files.push_back(one.opening.name);
  }
  const DiskTree tree;
  try {
    for (const std::string& file : files) {
      const std::string path = seen_from(process.folder, file);
      const std::string folder = tree.canonical(std::string(directory_of(path)));
      keep(join_path(folder, base_name(path)), true);
      keep_folder(folder);
    }
    for (const std::string_view folder : tokens(process.variable("LD_LIBRARY_PATH"), ":;"))
      keep_folder(tree.canonical(seen_from(process.folder, folder)));
  } catch (const std::exception&) {  // Nothing that goes wrong here may end the program.
    is_overfull_ = true;
  }
}

// With the whole of a new tree that it lies in: a library may be there, and not be found.
void FileKeeper::keep_folder(const std::string& folder) {
  const FileTime changed = time_of(folder, STATX_CTIME);
  if (changed < start_ && !is_on_new_mount(folder)) return;
  // A stamp of this very tick may yet stand for more changes.
  if (changed < now() && !listed_.emplace(folder, changed).second) return;
  for (const DirectoryEntry& entry : disk::list(folder).or_empty())
    keep(join_path(folder, entry.name), false);
  if (!is_new_folder(folder)) return;
  std::string top = folder;
  while (is_new_folder(std::string(directory_of(top)))) top = std::string(directory_of(top));
  if (!walked_.insert(top).second) return;
  const auto on_file = [&](const std::string& directory, const DirectoryEntry& entry) {
    keep(join_path(directory, entry.name), false);
  };
  walk_tree(DiskTree(), top, {.on_file = on_file, .most_entries = kMostEntries});
}

void FileKeeper::keep(const std::string& path, bool is_named) {
  const FileTime changed = time_of(path, STATX_CTIME);
  if (is_overfull_ || (changed < start_ && !is_on_new_mount(path))) return;
  if (const auto known = kept_.find(path); known != kept_.end() && known->second.first == changed) return;
  const auto status = disk::link_status(path);
  if (!status) return;
  if (status->kind == FileKind::Symlink) {
    kept_[path] = {changed, {path, disk::link_target(path).or_empty()}};
    return;
  }
  const bool is_code =
      status->kind == FileKind::Regular &&
      (is_named || is_shared_library_name(base_name(path)) ||
       ((status->mode & kAnyoneRuns) != 0 && has_elf_magic(disk::read_head(path, kHeadSize).or_empty())));
  if (!is_code) return;
  bytes_ += status->size;
  is_overfull_ = bytes_ > kMostBytes;
  if (is_overfull_) return kept_.clear();
  auto bytes = disk::read_head(path, static_cast<size_t>(status->size));
  if (!bytes) return;
  const auto copy = std::make_shared<const std::string>(std::move(bytes.value));
  kept_[path] = {changed, {path, "", {*copy, copy}, status->mode}};
}

std::vector<GoneFile> FileKeeper::finish() && {
  std::vector<GoneFile> gone;
  if (is_overfull_) return gone;
  for (auto& [path, entry] : kept_) {
    // A mount may still be on its way out.
    if (is_on_new_mount(path) || !disk::link_status(path)) gone.push_back(std::move(entry.second));
  }
  return gone;
}

}  // namespace ldwhy
