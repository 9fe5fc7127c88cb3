#pragma once

#include "commands/packages/open_package.hpp"
#include "diagnose/checker.hpp"
#include "files/spool.hpp"
#include "python/metadata.hpp"

namespace ldwhy {

// The wheels and conda packages that were named together. They are often one project's builds for several
// Pythons and machines, so a package gets only those that it requires.
class Wheelhouse {
 public:
  void add(const PackagePath& path);

  // Lays into the package's prefix each requirement that is here with all of its own, and returns their
  // archives. `checker` is for the package's tree, and is of no use after that.
  Strings install_requirements(OpenPackage& package, const Checker& checker);

 private:
  struct Offer {
    PackagePath path;
    std::string name;  // Normalised.
    std::string version;
    bool was_tried = false;
    std::optional<OpenPackage> opened{};  // Absent if it cannot be.
    std::vector<Requirement> requirements{};
  };
  using Choices =
      std::vector<std::pair<Offer*, std::string>>;  // Each with an extra that is asked for, or none.

  void open(Offer& offer);
  Offer* choose(const OpenPackage& user, const Requirement& requirement);
  // Returns whether it is here, and all that it requires in turn.
  bool gather(const OpenPackage& user, const Requirement& requirement, const PythonPlatform& platform,
              Choices& chosen);

  std::vector<Offer> offers_;
  MemoryTree nothing_;
  std::shared_ptr<Spool> spool_ = std::make_shared<Spool>();
};

// Whether a report on a package alone had to take a library on trust, or found a fault.
bool may_lack_requirements(const Report& report);

}  // namespace ldwhy
