#pragma once

#include "formats/binary.hpp"
#include "knowledge/plugin_hosts.hpp"

// Which host a library's entry points are for.
namespace ldwhy {

struct PluginEntry {
  const PluginHost* host = nullptr;
  std::string name{};      // Empty if the file's place and imports tell.
  bool is_common = false;  // A library that is no plugin may have it too.
  // Those that it exports only with C++ mangling: the plain name, and the one that it has.
  std::vector<std::pair<std::string, std::string>> mangled{};
};

PluginEntry find_plugin_entry(const Binary& library, std::string_view path);

// For a library that exports none: one that only its static symbol table has.
PluginEntry find_hidden_entry(const Binary& library, std::string_view path);

inline bool is_of_api(const PluginHost& host, std::string_view symbol) {
  return matches_any_glob(host.api, symbol);
}

}  // namespace ldwhy
