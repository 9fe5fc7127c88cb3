#include "os/windows/plumbing.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "os/native_paths.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// mingw-w64's headers lack them.
constexpr DWORD kInfected = 225, kNeedsElevation = 740;

int errno_of(DWORD error) {
  switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_NOT_READY:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
    case ERROR_DELETE_PENDING: return ENOENT;
    case ERROR_DIRECTORY: return ENOTDIR;
    case ERROR_ACCESS_DENIED:
    case ERROR_CANT_ACCESS_FILE:
    case kInfected:
    case kNeedsElevation:
    case ERROR_LOGON_FAILURE: return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION: return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return EEXIST;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT: return ENOMEM;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return ENOSPC;
    case ERROR_WRITE_PROTECT: return EROFS;
    case ERROR_FILENAME_EXCED_RANGE: return ENAMETOOLONG;
    case ERROR_CANT_RESOLVE_FILENAME: return ELOOP;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA: return EPIPE;
    case ERROR_INVALID_HANDLE: return EBADF;
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_BAD_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH: return ENOEXEC;
    default: return EIO;
  }
}

}  // namespace

std::wstring widened(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(static_cast<size_t>(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

std::string narrowed(std::wstring_view text) {
  constexpr int kMostBytesOfUnit = 3;
  std::string narrow(text.size() * kMostBytesOfUnit, '\0');
  const int size = static_cast<int>(text.size());
  narrow.resize(static_cast<size_t>(WideCharToMultiByte(CP_UTF8, 0, text.data(), size, narrow.data(),
                                                        size * kMostBytesOfUnit, nullptr, nullptr)));
  return narrow;
}

int last_errno() { return errno = errno_of(GetLastError()); }

std::wstring full_native_path(std::string_view native) {
  const std::wstring given = widened(native);
  return text_from(
      [&](wchar_t* room, DWORD size) { return GetFullPathNameW(given.c_str(), size, room, nullptr); });
}

std::wstring system_path(const std::string& path) {
  const std::string native = to_native_path(path);
  if (native.empty() || is_absolute(native) || native.find('\0') != std::string::npos) return L"";
  std::wstring full = full_native_path(native);
  if (full.empty() || full.starts_with(LR"(\\.\)") || full.starts_with(LR"(\\?\)")) return full;
  // The top of a share is a folder only with its backslash.
  if (full.starts_with(LR"(\\)") && std::ranges::count(full, L'\\') == 3) full += L'\\';
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

int open_path(const std::string& path, DWORD access, DWORD disposition, DWORD flags) {
  const std::wstring name = system_path(path);
  const int file = descriptor_of(CreateFileW(name.c_str(), access, kShareAll, nullptr, disposition,
                                             flags | FILE_FLAG_BACKUP_SEMANTICS, nullptr));
  if (file < 0) last_errno();
  return file;
}

std::string final_path(int descriptor) {
  return from_native_path(narrowed(text_from([&](wchar_t* room, DWORD size) {
    return GetFinalPathNameByHandleW(handle_of(descriptor), room, size, 0);
  })));
}

std::string unused_name_in(const std::string& folder) {
  static std::atomic<unsigned> count = 0;
  LARGE_INTEGER now{};
  QueryPerformanceCounter(&now);
  return join_path(folder, format("ldwhy-{:x}-{:x}-{}", GetCurrentProcessId(), now.QuadPart, count++));
}

IoResult<FileContent> map_view(int descriptor, uint64_t offset, size_t size) {
  const Descriptor section(
      descriptor_of(CreateFileMappingW(handle_of(descriptor), nullptr, PAGE_READONLY, 0, 0, nullptr)));
  if (section < 0) return {.error = last_errno()};
  void* start = MapViewOfFile(handle_of(section), FILE_MAP_READ, static_cast<DWORD>(offset >> 32),
                              static_cast<DWORD>(offset), size);
  if (!start) return {.error = last_errno()};
  return {{{static_cast<const char*>(start), size}, {start, UnmapViewOfFile}}};
}

bool read_more(int descriptor, std::string& text) {
  std::array<char, 1 << 16> buffer;
  DWORD length = 0;
  if (!ReadFile(handle_of(descriptor), buffer.data(), buffer.size(), &length, nullptr)) {
    if (last_errno() == EPIPE) errno = 0;
    return false;
  }
  text.append(buffer.data(), length);
  errno = 0;
  return length > 0;
}

int write_all(int descriptor, std::string_view bytes) {
  constexpr size_t kMostAtOnce = size_t{1} << 24;
  while (!bytes.empty()) {
    DWORD length = 0;
    if (!WriteFile(handle_of(descriptor), bytes.data(),
                   static_cast<DWORD>(std::min(bytes.size(), kMostAtOnce)), &length, nullptr))
      return last_errno();
    bytes.remove_prefix(length);
  }
  return 0;
}

std::string registry_value(const wchar_t* key, const wchar_t* name) {
  DWORD number = 0;
  DWORD size = sizeof number;
  if (RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_DWORD, nullptr, &number, &size) == ERROR_SUCCESS)
    return std::to_string(number);
  std::array<wchar_t, 1024> text{};
  size = sizeof text;
  const bool is_there = RegGetValueW(HKEY_LOCAL_MACHINE, key, name, RRF_RT_REG_SZ, nullptr, text.data(),
                                     &size) == ERROR_SUCCESS;
  return is_there ? narrowed(text.data()) : "";
}

}  // namespace ldwhy
