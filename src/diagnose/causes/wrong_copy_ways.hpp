#pragma once

#include "diagnose/elf/trial/proposal.hpp"
#include "diagnose/inquiry.hpp"

// The ways to have `right_copy` loaded instead of `winner`, one function for each rule that can have chosen.
namespace ldwhy {

// As a program from Nix has. No library that was built for this system is known to suit it.
bool has_own_loader(const Inquiry& inquiry);

std::vector<Way> ways_without_preload(const Inquiry& inquiry, const LoadedObject& winner,
                                      const std::string& right_copy);
std::vector<Way> ways_round_library_path(const Inquiry& inquiry, const LoadedObject& winner,
                                         const std::string& right_copy);
std::vector<Way> ways_by_run_path(const Inquiry& inquiry, const Finding& finding, const LoadedObject& winner,
                                  const std::string& right_copy);
// `opener` was opened before the user, and brought the winner in.
Way way_of_reordering(const LoadedObject& user, const LoadedObject& opener);

}  // namespace ldwhy
