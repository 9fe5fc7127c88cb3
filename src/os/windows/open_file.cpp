#include "os/open_file.hpp"

#include "os/native_paths.hpp"
#include "os/temporary_folder.hpp"
#include "os/windows/plumbing.hpp"

// It needs windows.h.
#include <winioctl.h>

namespace ldwhy {
namespace {

constexpr size_t kLargestTransfer = size_t{1} << 30;

OVERLAPPED position_of(uint64_t offset) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return position;
}

}  // namespace

void Descriptor::reset(int number) {
  if (number_ >= 0) CloseHandle(handle_of(number_));
  number_ = number;
}

OpenFile::OpenFile(int number, const std::string& subject) : Descriptor(number), name(subject) {
  if (number < 0) throw SystemError(name);
}

OpenFile OpenFile::for_reading(const std::string& path) {
  return {open_path(from_native_path(path), GENERIC_READ), path};
}

OpenFile OpenFile::temporary_in(const std::string& folder) {
  OpenFile file(open_path(unused_name_in(folder), GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                          FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE),
                folder);
  // Where the file system allows, what is never written takes no room.
  DWORD unused = 0;
  DeviceIoControl(handle_of(file), FSCTL_SET_SPARSE, nullptr, 0, nullptr, 0, &unused, nullptr);
  return file;
}

// Windows keeps a temporary file in its cache for as long as there is memory.
OpenFile OpenFile::in_memory(const char* /*label*/, const std::string& /*subject*/, bool /*is_inherited*/) {
  return temporary_in(temporary_place());
}

void OpenFile::require(bool succeeded) const {
  if (!succeeded) throw SystemError(name, last_errno());
}

uint64_t OpenFile::size() const {
  LARGE_INTEGER length{};
  require(GetFileSizeEx(handle_of(*this), &length));
  return static_cast<uint64_t>(length.QuadPart);
}

// Only a larger mapping is sure to extend a file that is mapped already, so it cannot shrink.
void OpenFile::resize(uint64_t size) const {
  const OVERLAPPED end = position_of(size);
  const Descriptor section(descriptor_of(
      CreateFileMappingW(handle_of(*this), nullptr, PAGE_READWRITE, end.OffsetHigh, end.Offset, nullptr)));
  require(section >= 0);
}

size_t OpenFile::read_at(uint64_t offset, std::span<char> room) const {
  OVERLAPPED position = position_of(offset);
  DWORD count = 0;
  require(ReadFile(handle_of(*this), room.data(), static_cast<DWORD>(std::min(room.size(), kLargestTransfer)),
                   &count, &position) ||
          GetLastError() == ERROR_HANDLE_EOF);
  return count;
}

void OpenFile::write_at(uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    OVERLAPPED position = position_of(offset);
    DWORD count = 0;
    require(WriteFile(handle_of(*this), bytes.data(),
                      static_cast<DWORD>(std::min(bytes.size(), kLargestTransfer)), &count, &position));
    bytes.remove_prefix(count);
    offset += count;
  }
}

FileContent OpenFile::map(uint64_t offset, uint64_t size) const {
  auto view = map_view(*this, offset, size);
  if (!view) throw SystemError(name, view.error);
  return std::move(view.value);
}

}  // namespace ldwhy
