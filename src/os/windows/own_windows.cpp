#include "os/own_windows.hpp"

#include <array>

#include "os/native_paths.hpp"
#include "os/windows/plumbing.hpp"
#include "os/windows_setup.hpp"
#include "support/text.hpp"

namespace ldwhy {

std::string wine_release() {
  const FARPROC found = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version");
  return found ? reinterpret_cast<const char* (*)()>(reinterpret_cast<void (*)()>(found))() : "";
}

std::string own_windows_folder() {
  return as_spelled_on_disk(from_native_path(narrowed(text_from(GetSystemWindowsDirectoryW))));
}

std::vector<std::string> own_known_dlls() {
  HKEY key = nullptr;
  if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, LR"(SYSTEM\CurrentControlSet\Control\Session Manager\KnownDLLs)", 0,
                    KEY_READ, &key) != ERROR_SUCCESS)
    return {};
  Strings names;
  for (DWORD index = 0;; ++index) {
    std::array<wchar_t, MAX_PATH> label{};
    std::array<wchar_t, MAX_PATH> file{};
    DWORD label_size = label.size();
    DWORD file_size = sizeof file - sizeof file[0];
    const LSTATUS status = RegEnumValueW(key, index, label.data(), &label_size, nullptr, nullptr,
                                         reinterpret_cast<BYTE*>(file.data()), &file_size);
    if (status != ERROR_SUCCESS && status != ERROR_MORE_DATA) break;
    if (const std::string name = lowercase(narrowed(file.data())); name.ends_with(".dll"))
      names.push_back(name);
  }
  RegCloseKey(key);
  return names;
}

WindowsSetup own_windows_setup() {
  WindowsSetup setup{.product = registry_value(kKeyOfRelease, L"ProductName"),
                     .update = registry_value(kKeyOfRelease, L"DisplayVersion"),
                     .wine = wine_release(),
                     .processor = registry_value(LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                                                 L"ProcessorNameString"),
                     .allows_long_paths = registry_value(LR"(SYSTEM\CurrentControlSet\Control\FileSystem)",
                                                         L"LongPathsEnabled") == "1"};
  // Windows 11 still calls itself 10 there.
  constexpr uint64_t kFirstOfEleven = 22000;
  if (parse_number(registry_value(kKeyOfRelease, L"CurrentBuildNumber")) >= kFirstOfEleven)
    setup.product = replace_all(setup.product, "Windows 10", "Windows 11");
  __builtin_cpu_init();
  for (const auto& [name, is_there] : {std::pair("sse4_2", __builtin_cpu_supports("sse4.2")),
                                       {"avx", __builtin_cpu_supports("avx")},
                                       {"avx2", __builtin_cpu_supports("avx2")},
                                       {"fma", __builtin_cpu_supports("fma")},
                                       {"avx512f", __builtin_cpu_supports("avx512f")}}) {
    if (is_there) setup.cpu_flags.emplace_back(name);
  }
  for (const std::wstring machine : {L"x64", L"x86", L"arm64"}) {
    const std::wstring key = LR"(SOFTWARE\WOW6432Node\Microsoft\VisualStudio\14.0\VC\Runtimes\)" + machine;
    if (const std::string version = registry_value(key.c_str(), L"Version"); !version.empty())
      setup.redistributables.push_back(version + " for " + narrowed(machine));
  }
  return setup;
}

}  // namespace ldwhy
