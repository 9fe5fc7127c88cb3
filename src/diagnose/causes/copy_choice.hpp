#pragma once

#include "diagnose/inquiry.hpp"

// Which of several files that would all do is the one that was meant.
namespace ldwhy {

// Those that their places speak for most, as `user`'s dependency `wanted`. Identical files count as one.
std::vector<std::string> likeliest_copies(const Inquiry& inquiry, const LoadedObject& user,
                                          std::string_view wanted, const std::vector<NearbyLibrary>& copies);

// Names the copies, and takes the place of any cure that would pick one.
void leave_choice_open(const Inquiry& inquiry, Finding& finding, std::string_view wanted,
                       const std::vector<std::string>& copies);

}  // namespace ldwhy
