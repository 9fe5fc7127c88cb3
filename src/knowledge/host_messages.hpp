#pragma once

#include <span>
#include <string_view>

// What the hosts of plugins print around the loader's line, and what their modules take from each other.
namespace ldwhy {

struct HostWords {
  std::string_view host;     // As in plugin_hosts.
  std::string_view before;   // The plugin's path follows, if it is given.
  std::string_view later{};  // What must stand between that and the loader's line.
};
std::span<const HostWords> words_of_hosts();

// The file of the module that is known to define this name for other modules, or nothing.
std::string_view module_that_defines(std::string_view host, std::string_view symbol);

}  // namespace ldwhy
