#pragma once

#include <map>

#include "commands/packages/installer.hpp"

namespace ldwhy {

// A tar file, read once. It may prove to be an image, so whatever could be a layer is unpacked on the way.
struct Tarball {
  struct Layer {
    Members members;
    std::string damage{};
  };

  explicit Tarball(Unpacker& unpacker, bool may_be_image = true);

  Members members;
  std::map<std::string, Layer> layers;  // By the member's name.
};

// What `docker save` writes, or an OCI layout.
bool is_image(const Tarball& tarball);
// Applies its layers to the package's tree, and notes its variables and working directory.
void install_image(const Tarball& tarball, const Installer& installer, OpenPackage& package);

}  // namespace ldwhy
