#include "commands/observe/trace/program_start.hpp"

#include <elf.h>

#include <array>

#include "files/disk_tree.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

RecordedProcess describe_setting(pid_t pid) {
  const ProcessView view(pid);
  RecordedProcess process{.pid = pid, .folder = view.link("cwd"), .has_other_root = view.has_other_root()};
  const std::string environment = view.contents("environ");
  for (const std::string_view entry : tokens(environment, {"\0", 1})) {
    const size_t equals = entry.find('=');
    if (equals != std::string_view::npos &&
        (entry.starts_with("LD_") || entry.starts_with("GLIBC_TUNABLES=")))
      process.variables[std::string(entry.substr(0, equals))] = entry.substr(equals + 1);
  }
  return process;
}

std::string name_of_program(const ProcessView& process) {
  const auto names_it = [&](const std::string& name) {
    return !name.starts_with("/proc/") && !name.starts_with("/dev/fd/") &&
           DiskTree().is_same_file(process.reach(name), process.path_of("exe"));
  };
  std::string name = process.text(process.auxiliary_value(AT_EXECFN));
  // That of a script, whose interpreter comes first among the arguments.
  if (!names_it(name)) name = split(process.contents("cmdline"), {"\0", 1})[0];
  if (!names_it(name)) return process.link("exe");
  return has_slash(name) ? name : "./" + name;
}

bool adopt_loader_arguments(const std::vector<std::string>& arguments, RecordedProcess& process) {
  constexpr std::array kWithValue{
      "--library-path",         "--preload",          "--audit", "--argv0", "--inhibit-rpath",
      "--glibc-hwcaps-prepend", "--glibc-hwcaps-mask"};
  if (arguments.empty() || base_name(arguments[0]) == "ldd") return false;
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (!word.starts_with("--")) {
      process.program = word;
      return true;
    }
    if (word == "--" || word == "--inhibit-cache") continue;
    if (!has(kWithValue, word) || ++i == arguments.size()) return false;
    if (word == "--library-path") process.variables["LD_LIBRARY_PATH"] = arguments[i];
    if (word == "--preload") process.variables["LD_PRELOAD"] += ' ' + arguments[i];
  }
  return false;
}

}  // namespace ldwhy
