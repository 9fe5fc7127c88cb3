#pragma once

#include "formats/binary.hpp"
#include "knowledge/plugin_hosts.hpp"

// The release that a plugin was built for, and that of a host, as the host compares them.
namespace ldwhy {

struct HostRelease {
  std::string number{};  // As folders are named for it: 15, 20220829, 3.1. Empty if the file does not say.
  std::string build{};   // What must be the same besides.

  explicit operator bool() const { return !number.empty(); }
};

HostRelease release_built_for(ReleaseMark mark, const Binary& plugin);
// `file` is the host's program or one of its libraries.
HostRelease release_of_host(ReleaseMark mark, const Binary& file);
// True if either is not known.
bool takes_plugin(ReleaseMark mark, const HostRelease& host, const HostRelease& plugin);
// "8.2 (API 20220829, NTS)". It shows the build only where `other` differs in that alone.
std::string release_as_written(ReleaseMark mark, const HostRelease& release, const HostRelease& other = {});

}  // namespace ldwhy
