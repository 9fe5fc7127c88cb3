#pragma once

#include "diagnose/needs.hpp"
#include "diagnose/scan_listing.hpp"
#include "python/environment.hpp"

namespace ldwhy {

// What one argument stands for: files that go to a machine together.
struct Shipment {
  enum class Kind : uint8_t {
    Files,          // On the disk.
    Package,        // Alone in its tree, in a prefix.
    SystemPackage,  // With those named beside it, where the loader's own folders are.
    Root,           // With a C library of its own.
  };

  const Checker* checker = nullptr;
  Kind kind = Kind::Files;
  std::string typed;
  Listing listing{};
  std::string folder{};  // In the tree. Empty unless a folder was named.

  Strings interpreter_tags{};      // Of a wheel.
  VersionDemand declared_glibc{};  // Below which the installer refuses the package.
};
using Shipments = std::vector<Shipment>;

// A file or a folder, and for an environment also its editable installs.
void add_path(const Checker& checker, const std::string& typed, const ScanSettings& settings,
              Shipments& shipments);
// Packages with all that they require, and without names the whole environment.
void add_installed(const Checker& checker, const PythonEnvironment& python, const Strings& names,
                   const ScanSettings& settings, Shipments& shipments);

// Nothing of the machine that this runs on goes into the answer.
Needs find_needs(const Shipments& shipments);

}  // namespace ldwhy
