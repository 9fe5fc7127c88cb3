#include "os/this_process.hpp"

#include "os/arguments.hpp"
#include "os/native_paths.hpp"
#include "os/windows/plumbing.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

// Of the C library, whose headers leave it out.
extern "C" int __wgetmainargs(int* count, wchar_t*** words, wchar_t*** variables, int expands_wildcards,
                              int* startup);

namespace ldwhy {
namespace {

const Strings& variables_at_start() {
  static const Strings variables = [] {
    Strings found;
    const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                             FreeEnvironmentStringsW);
    for (const wchar_t* entry = block.get(); entry && *entry; entry += std::wcslen(entry) + 1) {
      // Those that start so hold each drive's working folder.
      if (*entry != L'=') found.push_back(with_usual_name(narrowed(entry)));
    }
    return found;
  }();
  return variables;
}

}  // namespace

// Windows' shells leave wildcards to the program.
std::vector<std::string> own_arguments(int /*count*/, char** /*words*/) {
  int count = 0;
  int startup = 0;
  wchar_t** words = nullptr;
  wchar_t** variables = nullptr;
  __wgetmainargs(&count, &words, &variables, 1, &startup);
  Strings arguments;
  for (int i = 1; i < count; ++i) arguments.push_back(narrowed(words[i]));
  return arguments;
}

std::string with_usual_name(std::string setting) {
  for (size_t i = 0; i < setting.size() && setting[i] != '='; ++i) {
    if (is_lower(setting[i])) setting[i] = static_cast<char>(setting[i] - 'a' + 'A');
  }
  return setting;
}

RunningKernel describe_kernel() {
  // The registry has the machine's own, where a variable has that of an emulated process.
  const std::string processor = registry_value(
      LR"(SYSTEM\CurrentControlSet\Control\Session Manager\Environment)", L"PROCESSOR_ARCHITECTURE");
  const std::string revision = registry_value(kKeyOfRelease, L"UBR");
  return {"Windows",
          registry_value(kKeyOfRelease, L"CurrentBuildNumber") + (revision.empty() ? "" : '.' + revision),
          processor == "ARM64" ? "aarch64" : "x86_64",
          std::string(own_variable("COMPUTERNAME").value_or(""))};
}

uint64_t own_page_size() {
  SYSTEM_INFO system{};
  GetSystemInfo(&system);
  return system.dwPageSize;
}

// Those of every file, so that no program of Linux seems to change its user.
uint32_t own_user() { return 0; }
uint32_t own_group() { return 0; }

std::string own_program() {
  return from_native_path(
      narrowed(text_from([](wchar_t* text, DWORD size) { return GetModuleFileNameW(nullptr, text, size); })));
}

std::optional<std::string_view> own_variable(const char* name) {
  const std::string start = with_usual_name(name) + '=';
  for (const std::string_view entry : variables_at_start()) {
    if (entry.starts_with(start)) return entry.substr(start.size());
  }
  return std::nullopt;
}

std::vector<std::string> own_environment(const std::vector<std::string>& settings) {
  Strings environment = variables_at_start();
  for (const std::string& typed : settings) apply_setting(environment, with_usual_name(typed));
  return environment;
}

}  // namespace ldwhy
