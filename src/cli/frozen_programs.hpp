#pragma once

#include "cli/setup.hpp"
#include "diagnose/scan.hpp"

// PyInstaller's programs, whose libraries are inside them or in a folder beside them.
namespace ldwhy {

struct FrozenProgram {
  std::string typed;
  std::string folder{};  // Of its libraries, as a real path of the system's tree. Empty if it carries them.
  std::string python{};  // In that folder.

  PackagePath as_package() const { return {typed, Packing::PyInstaller}; }
};

// Nothing for any other file, and for one whose libraries are inside it and not on this machine's disk.
std::optional<FrozenProgram> frozen_program(const TargetSystem& system, const std::string& typed);

// Judges the folder as the program loads it, in place of what `report` says of the files there.
void judge_frozen_folder(const Options& options, const FrozenProgram& program, const ScanSettings& settings,
                         Report& report);

}  // namespace ldwhy
