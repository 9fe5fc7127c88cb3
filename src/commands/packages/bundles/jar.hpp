#pragma once

#include "commands/packages/open_package.hpp"
#include "diagnose/scan.hpp"
#include "files/unpacker.hpp"

namespace ldwhy {

// A jar, or any other zip. Throws UsageError, also for damage: such a file need not be a package at all.
OpenPackage open_zip(Unpacker& unpacker, const PackagePath& path, const FileTree& disk,
                     const FileTree& system);

// Each member that is a jar with native code becomes a folder with that code, and moves to `jars`.
void unpack_jars(Unpacker& unpacker, OpenPackage& package);

// Adds a target for each build in the package's jars that the system would take, or for a jar without any.
void judge_jars(const OpenPackage& package, const Checker& checker, Report& report);
// Judges again, with the other libraries of its jar, each such target that fails alone.
void load_with_jar(const OpenPackage& package, const Checker& checker, Report& report);

// The builds for Linux, on any machine.
Strings linux_builds_in_jars(const OpenPackage& package, const TargetSystem& system);

}  // namespace ldwhy
