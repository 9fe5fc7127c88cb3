#pragma once

#include "diagnose/link/link_inquiry.hpp"

namespace ldwhy::linking {

struct FlagsRequest {
  Strings packages;      // Names, with or without a version to compare with, or .pc files.
  std::string compiler;  // As a shell would split it.
  bool embeds_dependencies = false;
  bool for_shared_library = false;
};

// The flags that embed the packages' archives, checked against the symbols of every member and completed.
// Throws UsageError for a package that is not there.
Target find_embedding_flags(const LinkTools& tools, const FlagsRequest& request);

}  // namespace ldwhy::linking
