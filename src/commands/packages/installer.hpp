#pragma once

#include "commands/packages/open_package.hpp"
#include "files/unpacker.hpp"

// What the formats share, and what open_package asks of each.
namespace ldwhy {

// Puts members into a package's tree. Throws FormatError for one that no installer could place.
class Installer {
 public:
  Installer(const Unpacker& unpacker, OpenPackage& package) : unpacker_(unpacker), package_(package) {}

  // `top` is where the archive's top goes, which hard links start from.
  void place(const Member& member, const std::string& top, const std::string& path) const;
  // Nothing is placed outside `top`, and the symlinks that lead there are dropped.
  void place_within(const Members& members, const std::string& top) const;
  // Drops the symlinks among `paths` that end at a file which is neither the package's nor within `allowed`.
  void confine_symlinks(const std::vector<std::string>& paths, const std::vector<std::string>& allowed) const;

 private:
  const Unpacker& unpacker_;
  OpenPackage& package_;
};

// Fills in what is empty. `python_version`, such as "3.11", may be empty too.
Destination settled(Destination destination, std::string_view python_version);
// Leaves in `members` each regular file that is still there, once.
void tidy_members(OpenPackage& package);

OpenPackage install_conda(const Unpacker& unpacker, const Members& members, const FileTree& system,
                          const Destination& destination);
OpenPackage open_conda_zip(Unpacker& unpacker, const FileTree& system, const Destination& destination);
OpenPackage open_deb(Unpacker& unpacker, const FileTree& system);

}  // namespace ldwhy
