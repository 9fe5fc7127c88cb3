#pragma once

#include "diagnose/scan.hpp"
#include "diagnose/scan_candidates.hpp"

// Silence is not a pass: what a scan meets and cannot judge is named.
namespace ldwhy {

// What one input of a scan held besides the files that were judged.
struct Unjudged {
  std::string input;  // As typed.
  std::string top;    // In the tree; empty for a package.
  bool has_judged_files = false;
  std::vector<const Candidate*> files{};
};

using TypedPath = std::function<std::string(const Candidate&)>;

struct Remarks {
  std::vector<std::string> problems;
  std::string note;  // On what lies there as data.
};

// Packages and archives that are no data go to `settings.on_archive`.
Remarks account_for(const Checker& checker, const Unjudged& unjudged, const ScanSettings& settings,
                    const TypedPath& typed_path);

}  // namespace ldwhy
