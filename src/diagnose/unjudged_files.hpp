#pragma once

#include "diagnose/scan.hpp"
#include "diagnose/scan_candidates.hpp"

// Silence is not a pass: what a scan meets and cannot judge is named.
namespace ldwhy {

// One path that the user typed, and what it held besides the files that were judged.
struct ScanInput {
  std::string typed;
  std::string top;  // In the tree; empty for a package.
  Depth depth = Depth::Scan;
  bool has_judged_files = false;
  std::vector<const Candidate*> unjudged{};

  std::string typed_path(const FileTree& files, const Candidate& file) const;
};

// Packages and archives that are no data go to `settings.on_archive`. Returns the note on what lies there as
// data, if anything does.
Fact account_for(const HostKnowledge& knowledge, const ScanInput& input, const ScanSettings& settings,
                 Strings& problems);

// Whether a file that is not judged has no part in what the input does.
bool lies_as_data(const HostKnowledge& knowledge, const ScanInput& input, const ScanSettings& settings,
                  const Candidate& file);

}  // namespace ldwhy
