#pragma once

#include "diagnose/scene.hpp"

namespace ldwhy {

// The few libraries that between them define as many of `wants` as can be, the most plausible first.
Providers find_providers(const Scene& scene, Wants wants);
// The same among the object files of the user's own tree.
Providers find_objects(const Scene& scene, Wants wants);
Wants wants_of(const Providers& providers);
// What follows -l.
std::string name_in_links(const Provider& provider);
// Whether libNAME.so lies beside it.
bool has_development_link(const Scene& scene, const Provider& provider);
// How a link would name it.
std::string link_flag(const Scene& scene, const Provider& provider);
// What an archive's .pc file leads to, and is not installed.
std::vector<DeclaredLibrary> absent_libraries_of(const Scene& scene, const std::string& archive);

}  // namespace ldwhy
