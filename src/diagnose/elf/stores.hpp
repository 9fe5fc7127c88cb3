#pragma once

#include "diagnose/load/load_inquiry.hpp"

// The cures where the loader belongs to Nix or Guix, and those of other distributions do not work.
namespace ldwhy {

// For a program whose loader is absent or unknown. Nothing unless the machine has its loaders only in a
// store.
Explanation foreign_program_on_store_system(const LoadInquiry& inquiry, const Fault& fault);

// Adds the cure if `path` lies in a package that the store lacks.
void offer_lost_store_package(const LoadInquiry& inquiry, Finding& finding, std::string_view path);

// Rewrites the advice for a library that such a loader does not find.
void advise_under_store_loader(const LoadInquiry& inquiry, Finding& finding, const Request& request);

}  // namespace ldwhy
