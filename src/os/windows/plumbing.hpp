#pragma once

#include <windows.h>

#include <optional>
#include <string>
#include <string_view>

#include "os/descriptor_io.hpp"
#include "os/open_file.hpp"

// What the files of this folder share. A Descriptor holds a handle, of which only 32 bits count.
namespace ldwhy {

constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

inline HANDLE handle_of(int descriptor) { return LongToHandle(descriptor); }
inline int descriptor_of(HANDLE handle) { return handle ? HandleToLong(handle) : -1; }

std::wstring widened(std::string_view text);
std::string narrowed(std::wstring_view text);

// The errno for GetLastError. It is also stored in errno.
int last_errno();

// For the calls that fill a buffer, and return the size that they need if it is too small. Empty on failure.
template <class Call>
std::wstring text_from(const Call& call) {
  std::wstring text(MAX_PATH, L'\0');
  while (true) {
    const size_t length = call(text.data(), static_cast<DWORD>(text.size()));
    const bool fits = length < text.size();
    text.resize(fits ? length : length * 2);
    if (fits) return text;
  }
}

// Seen from the working folder, and without dots. Empty on failure.
std::wstring full_native_path(std::string_view native);
// The name to hand to Windows, free of its limit on length. Empty for a path on no drive or share, such as
// /etc.
std::wstring system_path(const std::string& path);
// Returns a descriptor, or -1 with errno set. Folders can be opened too.
int open_path(const std::string& path, DWORD access, DWORD disposition = OPEN_EXISTING, DWORD flags = 0);
// Of an open file, in the inner form and with links resolved.
std::string final_path(int descriptor);
// A name in `folder` that is unlikely to be taken.
std::string unused_name_in(const std::string& folder);

IoResult<FileContent> map_view(int descriptor, uint64_t offset, size_t size);

// Empty on Windows itself.
std::string wine_release();

constexpr const wchar_t* kKeyOfRelease = LR"(SOFTWARE\Microsoft\Windows NT\CurrentVersion)";
// A text or a number below HKEY_LOCAL_MACHINE. Empty if there is none.
std::string registry_value(const wchar_t* key, const wchar_t* name);

}  // namespace ldwhy
