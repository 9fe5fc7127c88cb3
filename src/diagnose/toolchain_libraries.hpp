#pragma once

#include "diagnose/scene.hpp"

// What the causes of a missing library add for one that comes with a language. They do nothing for any other.
namespace ldwhy {

// The copy in the first installation that has one which could be used. Empty if none has.
std::string copy_in_toolchain(const Scene& scene, std::string_view library);

// For one that is only misplaced. The advice comes after the first of the finding's own.
void offer_static_runtime(const Scene& scene, std::string_view library, Finding& finding);

// For one that is nowhere. It replaces the advice to search the distribution.
void advise_getting_toolchain(const Scene& scene, std::string_view library, Finding& finding);

}  // namespace ldwhy
