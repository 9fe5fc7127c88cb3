#pragma once

#include "support/text.hpp"

namespace ldwhy {

struct Assembly {
  std::string name;
  std::string publisher{};  // Its publicKeyToken.
};

// What a side-by-side manifest tells the loader.
struct Manifest {
  Strings files;                       // Those of its own assembly.
  std::vector<Assembly> dependencies;  // Without the optional ones.
};

// Text that is no XML gives an empty one.
Manifest parse_manifest(std::string_view bytes);

}  // namespace ldwhy
