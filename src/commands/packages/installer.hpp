#pragma once

#include <map>

#include "commands/packages/open_package.hpp"
#include "files/unpacker.hpp"

// What the formats share, and what open_package asks of each.
namespace ldwhy {

// Fills the tree of one package. Throws FormatError for a member that no installer could place.
class Installer {
 public:
  // `folder` is where the archive's top goes. For a Root, `system` is this machine's disk.
  Installer(const Unpacker& unpacker, OpenPackage::Kind kind, const FileTree& system,
            const std::string& folder, const std::optional<StandIn>& stand_in = std::nullopt);

  // Into the tree that the package has already.
  Installer(const Unpacker& unpacker, OpenPackage opened)
      : package(std::move(opened)), files(*package.files), unpacker_(unpacker) {}

  OpenPackage package;
  PackageTree& files;

  // The release that is there goes first, so that its files fill no gap in the new one.
  void uninstall(const Package& installed);

  // `top` is where the archive's top goes, which hard links start from.
  void place(const Member& member, const std::string& top, const std::string& path);
  // Nothing is placed outside the package's folder, and the symlinks that lead there are dropped.
  void place_within(const Members& members);

  OpenPackage finish();

 private:
  const Unpacker& unpacker_;
};

// Drops the symlinks among `paths` that end at a file which is neither the package's nor within `allowed`.
void confine_symlinks(OpenPackage& package, const Strings& paths, const Strings& allowed);
// Sorts them, and drops those that a later one has replaced or hidden.
void list_members(OpenPackage& package);

// Empty if there is no such member.
std::string_view bytes_of(const Members& members, std::string_view name);

OpenPackage open_wheel(Unpacker& unpacker, const FileTree& system, Destination where);
OpenPackage install_conda(const Unpacker& unpacker, const Members& members, const FileTree& system,
                          const Destination& where);
OpenPackage open_conda_zip(Unpacker& unpacker, const FileTree& system, const Destination& destination);
OpenPackage open_system_package(const std::string& archive, const FileTree& system, bool may_stand_in);

// A tar file, read once. It may prove to be an image, so whatever could be a layer is unpacked on the way.
struct Tarball {
  struct Layer {
    Members members;
    std::string damage{};
  };

  explicit Tarball(Unpacker& unpacker, bool may_be_image = true);
  // An image as a folder. Its layers are unpacked when they are wanted.
  Tarball(Unpacker& unpacker, Members files) : members(std::move(files)), folder(&unpacker) {}

  Members members;
  std::map<std::string, Layer> layers;  // By the member's name.
  Unpacker* folder = nullptr;
};

// What `docker save` writes, or an OCI layout.
bool is_image(const Tarball& tarball);
// Applies its layers to the package's tree, and notes its variables and working directory.
void install_image(const Tarball& tarball, Installer& installer);

}  // namespace ldwhy
