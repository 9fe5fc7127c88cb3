#pragma once

#include <string>

// Which release of a well-known plugin goes with which release of its host. Names are PyPI's, normalised,
// and versions have no local part.
namespace ldwhy {

// "0.20.1" for torchvision and torch 2.5.1: the newest that was built for it. Empty if none is known.
std::string_view plugin_release_for(std::string_view plugin, std::string_view host,
                                    std::string_view host_release);

// Whether the table covers the plugin up to that release of its host, so that to find none means that none
// exists.
bool knows_plugin_releases(std::string_view plugin, std::string_view host, std::string_view host_release);

bool is_tabulated_plugin(std::string_view plugin);

}  // namespace ldwhy
