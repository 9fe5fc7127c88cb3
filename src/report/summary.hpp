#pragma once

#include "findings/finding.hpp"
#include "report/sentence.hpp"

// What the formats for people have in common. All strings are still raw bytes.
namespace ldwhy {

struct Occurrence {
  const Target* target;
  const Finding* finding;
};

// A file that a fault affects. `trail` is empty where the lead's trail says it all.
struct AffectedFile {
  std::string path;
  std::string trail;
  bool operator==(const AffectedFile&) const = default;
};

// One fault, and everywhere it shows.
struct FindingGroup {
  const Finding* lead = nullptr;  // The one to print in full.
  std::vector<Occurrence> occurrences{};
  std::vector<AffectedFile> files{};  // Empty if that goes without saying: one target, and one finding.
  bool is_part_of_error = false;      // A warning about the same fault as one of the errors.
};

// Errors, then warnings, then notes; otherwise in the order of the report.
std::vector<FindingGroup> group_findings(const Report& report);
// It leaves the verdict alone.
bool is_of_gpu(const Finding& finding);
// "It breaks 3 files".
std::string affected_heading(const FindingGroup& group);

// Its path, and the install that it was judged with.
std::string title_of(const Target& target);
// "error[underlinked]".
std::string label_of(const Finding& finding);
// "5 undefined symbols: udev_new, udev_unref, …", or nothing.
std::string symbols_in_brief(const Finding& finding);
// "app → liba.so → libb.so.1", or nothing if it would only name the file.
std::string trail_of(const Finding& finding);
// "file:12".
std::string place_of(const Location& location);

// "1 of 3 files will not load; 2 warnings".
std::string closing_count(const Report& report, const std::vector<FindingGroup>& groups);
bool all_load(const Report& report);
// All load, but for optional parts.
bool is_well(const Report& report);
// A good part of its files belong to the packages of an environment.
bool is_by_package(const Report& report);

}  // namespace ldwhy
