#include "diagnose/windows/windows_scene.hpp"
#include "os/own_windows.hpp"
#include "support/paths.hpp"
#include "support/windows_shell.hpp"

namespace ldwhy {

std::string file_command(const FileTree& files, FileVerb verb, const Strings& from, const std::string& to) {
  const auto shown = [&](const std::string& path) { return files.shown(files.absolute(path)); };
  const bool copies = verb == FileVerb::Copy;
  if (kRunsOnWindows && from.size() > 1) {
    // The two shells share no way to join commands, and their copy takes one file.
    Strings words{"robocopy", shown(std::string(directory_of(from[0]))), shown(to)};
    for (const std::string& path : from) words.emplace_back(base_name(path));
    return windows_command(words);
  }
  Strings words{kRunsOnWindows ? (copies ? "copy" : "move") : (copies ? "cp" : "mv")};
  for (const std::string& path : from) words.push_back(shown(path));
  words.push_back(shown(to));
  return kRunsOnWindows ? windows_command(words) : shell_command(words);
}

}  // namespace ldwhy
