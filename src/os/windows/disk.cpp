#include "os/disk.hpp"

#include <algorithm>

#include "os/mapping.hpp"
#include "os/native_paths.hpp"
#include "os/windows/plumbing.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr uint32_t kUsualMode = 0755;

// Other reparse points, such as OneDrive's, are files like any other.
FileKind kind_of_entry(DWORD attributes, DWORD tag) {
  const bool is_link = tag == IO_REPARSE_TAG_SYMLINK || tag == IO_REPARSE_TAG_MOUNT_POINT;
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && is_link) return FileKind::Symlink;
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::Directory : FileKind::Regular;
}

uint64_t joined(DWORD high, DWORD low) { return uint64_t{high} << 32 | low; }

IoResult<FileStatus> status_of(int file, const std::string& path) {
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK) return {{.kind = FileKind::Special, .id = {}}};
  BY_HANDLE_FILE_INFORMATION facts{};
  if (!GetFileInformationByHandle(handle_of(file), &facts)) return {.error = last_errno()};
  FILE_ATTRIBUTE_TAG_INFO reparse{};
  if ((facts.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0)
    GetFileInformationByHandleEx(handle_of(file), FileAttributeTagInfo, &reparse, sizeof reparse);
  uint64_t number = joined(facts.nFileIndexHigh, facts.nFileIndexLow);
  // Some network and cloud drives number no file, and all would pass for one.
  if (number == 0 || number == UINT64_MAX)
    number = std::hash<std::string>()(lowercase(narrowed(system_path(path))));
  return {{.kind = kind_of_entry(facts.dwFileAttributes, reparse.ReparseTag),
           .id = {facts.dwVolumeSerialNumber, number},
           .size = joined(facts.nFileSizeHigh, facts.nFileSizeLow),
           .mode = kUsualMode}};
}

IoResult<FileStatus> status_by_path(const std::string& path, DWORD flags) {
  // The folder of all drives is only ldwhy's.
  if (path == "/") return {{.kind = FileKind::Directory, .id = {UINT64_MAX, 0}, .mode = kUsualMode}};
  const Descriptor file(open_path(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, flags));
  return file < 0 ? IoResult<FileStatus>{.error = errno} : status_of(file, path);
}

// Such a failure says nothing about the file, so no verdict may rest on it.
template <class T>
IoResult<T> vetted(const std::string& path, IoResult<T> result) {
  if (result.error != ENOMEM && result.error != EIO) return result;
  throw UsageError(
      format("{}: ldwhy could not read it: {}", to_native_path(path), std::strerror(result.error)));
}

class RegularFile {
 public:
  explicit RegularFile(const std::string& path) : path_(path), descriptor_(open_path(path, GENERIC_READ)) {
    status_ = descriptor_ < 0 ? vetted<FileStatus>(path, {.error = errno}) : status_of(descriptor_, path);
    if (status_ && status_->kind != FileKind::Regular)
      status_.error = status_->kind == FileKind::Directory ? EISDIR : ENODEV;
  }

  const FileStatus& status() const { return *status_; }
  int error() const { return status_.error; }

  IoResult<std::string> read_up_to(size_t length) const {
    std::string bytes(std::min<size_t>({length, status_->size, MAXDWORD}), '\0');
    OVERLAPPED start{};
    DWORD count = 0;
    if (!bytes.empty() &&
        !ReadFile(handle_of(descriptor_), bytes.data(), static_cast<DWORD>(bytes.size()), &count, &start))
      return vetted<std::string>(path_, {.error = last_errno()});
    bytes.resize(count);
    return {std::move(bytes)};
  }

  IoResult<FileContent> content() const {
    if (deserves_mapping(status_->size)) return vetted(path_, map_file(descriptor_, status_->size, path_));
    auto bytes = read_up_to(status_->size);
    const auto copy = std::make_shared<const std::string>(std::move(bytes.value));
    return {{.bytes = *copy, .storage = copy}, bytes.error};
  }

 private:
  const std::string& path_;
  Descriptor descriptor_;
  IoResult<FileStatus> status_;
};

}  // namespace

DiskMarks disk_marks_of(const std::string& path) {
  constexpr uint64_t kTicksInSecond = 10'000'000;
  const Descriptor file(open_path(path, FILE_READ_ATTRIBUTES));
  BY_HANDLE_FILE_INFORMATION facts{};
  if (file < 0 || !GetFileInformationByHandle(handle_of(file), &facts)) return {};
  const uint64_t ticks = joined(facts.ftLastWriteTime.dwHighDateTime, facts.ftLastWriteTime.dwLowDateTime);
  return {.has_other_names = facts.nNumberOfLinks > 1,
          .modified = {ticks / kTicksInSecond, ticks % kTicksInSecond * 100}};
}

namespace disk {

std::string working_directory() {
  const std::wstring folder =
      text_from([](wchar_t* room, DWORD size) { return GetCurrentDirectoryW(size, room); });
  return as_spelled_on_disk(from_native_path(narrowed(folder)));
}

IoResult<FileStatus> status(const std::string& path) {
  const auto found = status_by_path(path, 0);
  if (found.error != EACCES) return found;
  // The Store's python.exe is an alias, which can be run but not followed.
  const auto alias = link_status(path);
  return alias && alias->kind == FileKind::Regular ? alias : found;
}

IoResult<FileStatus> link_status(const std::string& path) {
  const auto entry = status_by_path(path, FILE_FLAG_OPEN_REPARSE_POINT);
  if (!entry || entry->kind != FileKind::Symlink) return entry;
  // A volume without a letter has no other path than the folder that it is mounted in.
  const Descriptor target(open_path(path, FILE_READ_ATTRIBUTES));
  const bool leads_to_itself = target >= 0 && lowercase(final_path(target)) ==
                                                  lowercase(from_native_path(narrowed(system_path(path))));
  return leads_to_itself ? status_of(target, path) : entry;
}

// Windows gives the end of the chain of links, and nothing for one that dangles.
IoResult<std::string> link_target(const std::string& path) {
  const auto link = link_status(path);
  if (!link || link->kind != FileKind::Symlink) return {.error = link ? EINVAL : link.error};
  const Descriptor file(open_path(path, FILE_READ_ATTRIBUTES));
  if (file < 0) return {.error = errno};
  std::string target = final_path(file);
  if (target.empty()) return {.error = last_errno()};
  return {std::move(target)};
}

IoResult<FileContent> read(const std::string& path) {
  const RegularFile file(path);
  return file.error() ? IoResult<FileContent>{.error = file.error()} : file.content();
}

IoResult<std::string> read_head(const std::string& path, size_t length) {
  const RegularFile file(path);
  return file.error() ? IoResult<std::string>{.error = file.error()} : file.read_up_to(length);
}

IoResult<WholeFile> read_if(const std::string& path, HeadTest accepts) {
  const RegularFile file(path);
  if (file.error()) return {.error = file.error()};
  const auto head = file.read_up_to(kHeadSize);
  if (!head || !accepts(*head)) return {.error = head ? ENOEXEC : head.error};
  auto content = file.content();
  return {{file.status(), std::move(content.value)}, content.error};
}

IoResult<std::vector<DirectoryEntry>> list(const std::string& path) {
  // No walk from the top should reach every drive.
  if (path == "/") return {};
  std::wstring pattern = system_path(path);
  if (pattern.empty()) return {.error = ENOENT};
  pattern += pattern.ends_with(L'\\') ? L"*" : L"\\*";
  WIN32_FIND_DATAW entry{};
  HANDLE search =
      FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &entry, FindExSearchNameMatch, nullptr, 0);
  if (search == INVALID_HANDLE_VALUE) {
    const int error = last_errno();
    const auto found = status(path);
    // An empty drive has not even `.`.
    if (found && found->kind == FileKind::Directory && error == ENOENT) return {};
    return {.error = found && found->kind != FileKind::Directory ? ENOTDIR : error};
  }
  const std::unique_ptr<void, decltype(&FindClose)> closer(search, FindClose);
  std::vector<DirectoryEntry> entries;
  do {
    std::string name = narrowed(entry.cFileName);
    if (name != "." && name != "..")
      entries.push_back({std::move(name), kind_of_entry(entry.dwFileAttributes, entry.dwReserved0)});
  } while (FindNextFileW(search, &entry));
  if (GetLastError() != ERROR_NO_MORE_FILES) return {.error = last_errno()};
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return {std::move(entries)};
}

bool is_mounted_noexec(const std::string& /*path*/) { return false; }
bool has_capabilities(const std::string& /*path*/) { return false; }

bool is_program(const std::string& path) {
  const auto found = status(path);
  return found && found->kind == FileKind::Regular && lowercase(path).ends_with(".exe");
}

bool may_write(const std::string& path) { return Descriptor(open_path(path, FILE_WRITE_DATA)) >= 0; }

IoResult<std::string> read_stream(const std::string& path, size_t most) {
  const std::string inner = from_native_path(path);
  if (status(inner).or_empty().kind == FileKind::Directory) return {.error = EISDIR};
  const Descriptor file(open_path(inner, GENERIC_READ));
  return file < 0 ? IoResult<std::string>{.error = errno} : read_to_end(file, most);
}

int write(const std::string& path, std::string_view bytes) {
  const Descriptor file(open_path(path, GENERIC_WRITE, CREATE_ALWAYS));
  return file < 0 ? errno : write_all(file, bytes);
}

}  // namespace disk
}  // namespace ldwhy
