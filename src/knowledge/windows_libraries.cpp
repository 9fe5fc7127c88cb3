#include "knowledge/windows_libraries.hpp"

#include "knowledge/embedded.hpp"
#include "support/text.hpp"

EMBED_DATA(windows_libraries, "windows_libraries.txt")

namespace ldwhy {
namespace {

// Source: tools/windows_libraries.py.
bool is_in_table(const std::string& name) {
  return !has(name, '\n') &&
         (windows_libraries().starts_with(name + '\n') || contains(windows_libraries(), '\n' + name + '\n'));
}

bool take_last_number(std::string& name) {
  const size_t dash = name.find_last_not_of(kDigits);
  if (dash >= name.size() - 1 || name[dash] != '-') return false;
  name.resize(dash);
  return true;
}

}  // namespace

bool is_windows_library(std::string_view name) { return !is_api_set(name) && is_in_table(lowercase(name)); }

// Source: the registry key KnownDLLs of Windows 10, and what those import, which is treated alike.
bool is_known_dll(std::string_view name) {
  constexpr std::string_view kNames =
      " advapi32 bcrypt bcryptprimitives cfgmgr32 clbcatq combase comctl32 comdlg32 coml2 crypt32 difxapi "
      "gdi32 "
      "gdi32full gdiplus imagehlp imm32 kernel32 kernelbase msctf msvcp_win msvcrt normaliz nsi ntdll ole32 "
      "oleaut32 psapi rpcrt4 sechost setupapi shcore shell32 shlwapi ucrtbase user32 win32u wintrust wldap32 "
      "wow64 wow64cpu wow64win ws2_32 ";
  const std::string lower = lowercase(name);
  return lower.ends_with(".dll") && !has(lower, ' ') &&
         contains(kNames, ' ' + lower.substr(0, lower.size() - 4) + ' ');
}

bool is_api_set(std::string_view name) {
  return starts_with_any(lowercase(name.substr(0, 7)), {"api-ms-", "ext-ms-"});
}

// Windows ignores the last number. The one before it is ignored here too, since Windows gains versions.
bool is_known_api_set(std::string_view name) {
  if (!is_api_set(name)) return false;
  std::string level = lowercase(name);
  if (level.ends_with(".dll")) level.resize(level.size() - 4);
  const bool has_version = take_last_number(level);
  return has_version && take_last_number(level) && is_in_table(level);
}

}  // namespace ldwhy
