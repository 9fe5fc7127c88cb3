#pragma once

#include "commands/link_run/launch.hpp"
#include "diagnose/link/link_inquiry.hpp"

namespace ldwhy::linking {

struct OpenSymbols {
  Strings names;
  Strings unseen_libraries;  // It depends on these, which were not found, and may define some of the names.
};

// What a finished shared library uses, and neither its own dependencies nor its host define. It takes a few
// milliseconds, where the model of the link takes as long as the link.
OpenSymbols find_open_symbols(const Inventory& inventory, const LinkSettings& settings, const Launch& launch,
                              const Binary& library, const std::string& path);

}  // namespace ldwhy::linking
