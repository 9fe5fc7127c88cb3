#pragma once

#include "formats/binary.hpp"
#include "knowledge/plugin_hosts.hpp"

namespace ldwhy {

class HostKnowledge;

// A line of a host's configuration that has it open a module.
struct ListedModule {
  std::string name;
  std::string file;
  size_t line;
  std::string address;  // For sed. By its text where that is unique, since other commands may move the line.
  std::string text;
  std::string written;            // The module's path as it stands there.
  std::string path{};             // Empty if it cannot be told, or the line may not take effect.
  std::string entry{};            // What the line has the host look up in the module, if it says.
  std::string path_by_default{};  // Where PHP would look without its line for `extension_dir`.
  bool sets_folder = false;       // This is that line, and lists no module.
  bool is_of_folder = false;      // Its file is one of all that a folder holds.
  bool has_line_to_itself = false;
  bool is_conditional = false;
  bool is_of_engine = false;  // PHP opens these before all others, wherever they stand.
};
using ListedModules = std::vector<ListedModule>;

// In their order, from the files that are compiled into the program, with their includes. None if the program
// is not that host.
const ListedModules& modules_listed_for(const HostKnowledge& knowledge, const PluginHost& host,
                                        const std::string& program);

// Whether the module leaves a symbol open that the sibling defines.
bool counts_on(const Binary& module, const Binary& sibling);
// The paths of those that the plugin counts on, and that the program opens before it.
std::vector<std::string> modules_opened_before(const HostKnowledge& knowledge, const PluginHost& host,
                                               const std::string& program, const std::string& plugin);

}  // namespace ldwhy
