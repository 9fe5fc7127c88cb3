#pragma once

#include "commands/packages/open_package.hpp"
#include "diagnose/scan.hpp"

namespace ldwhy {

// Judges the members that are named, or else all, by what the package declares. `checker` is for its tree.
Report judge_package(const OpenPackage& package, const Checker& checker, const Strings& named,
                     const ProgressCallback& progress);

// Adds a finding for each way in which a target breaks the wheel's platform tags. Verdicts stay as they are:
// the tag is a promise about other systems. `checker` is for the wheel's tree.
void hold_to_platform_tags(const OpenPackage& wheel, const Checker& checker, std::vector<Target>& targets);

// The same for the files and tags of Windows.
void hold_to_windows_tags(const OpenPackage& wheel, const Checker& checker, std::vector<Target>& targets);
// For a wheel that is judged without an environment: makes warnings of what most machines have.
void allow_for_unknown_windows(const OpenPackage& wheel, const Checker& checker,
                               std::vector<Target>& targets);

// These are for a system package. The first turns the errors that installing its absent dependencies would
// cure into assumptions or warnings, and those that it might cure into a problem.
void assume_absent_dependencies(const OpenPackage& package, const TargetSystem& system, Report& report);
// In a scan, makes warnings of what a distribution ships on purpose: a file that needs a mere recommendation,
// and a library that leaves symbols to the programs that are linked to it.
void excuse_installed_packages(const Inventory& inventory, Report& report,
                               const Installation* examined = nullptr);
// Adds a warning for each library that a target finds here, and that the dependencies do not bring.
void audit_dependencies(const OpenPackage& package, const Checker& checker, std::vector<Target>& targets);

// These are for a package that lies on a stand-in. The note says what was taken on trust.
Fact stand_in_note(const OpenPackage& package, const TargetSystem& system,
                   const std::vector<Target>& targets);
// Turns the errors that may be the stand-in's own fault into a problem.
void allow_for_stand_in(const OpenPackage& package, Report& report);

// The target for a package that cannot be unpacked.
Target damaged_package(const std::string& typed, std::string_view damage);

ScanSource source_of(const OpenPackage& package);

}  // namespace ldwhy
