#pragma once

#include "diagnose/scene.hpp"

// Which of several files that would all do is the one that was meant.
namespace ldwhy {

// Those that their places speak for most, as the user's dependency `wanted`. Identical files count as one.
Sources likeliest_copies(const Scene& scene, std::string_view wanted, const Sources& copies);
// Names the copies, and takes the place of any cure that would pick one.
void leave_choice_open(const Inquiry& inquiry, Finding& finding, std::string_view wanted,
                       const Sources& copies);
Sources sources_of(const NearbyFiles& files);

}  // namespace ldwhy
