#pragma once

#include "diagnose/link/link_inquiry.hpp"
#include "knowledge/plugin_hosts.hpp"

// Which symbols a shared library may leave to the process that opens it.
namespace ldwhy::linking {

struct Allowance {
  std::string name;  // Tells it from the others.
  Fact host;
  std::function<bool(std::string_view symbol)> covers;
};

// `library` is the output of a link, real or planned, and must outlive the result. The cheapest come first,
// and none reads a file before it is asked.
std::vector<Allowance> allowances_for(const Inventory& inventory, const LinkSettings& settings,
                                      const Binary& library, const std::string& path, bool is_sanitized);

// The library's host, if that supplies names of any form, and no program of it is here to list them.
const PluginHost* absent_host_of_any_name(const Inventory& inventory, const LinkSettings& settings,
                                          const Binary& library, const std::string& path);

}  // namespace ldwhy::linking
