#pragma once

#include "diagnose/link/link_inquiry.hpp"
#include "inventory/pkg_config.hpp"

namespace ldwhy::linking {

struct FlagsRequest {
  std::vector<std::string> packages;  // Names, with or without a version to compare with, or .pc files.
  std::string compiler;               // As a shell would split it.
  bool embeds_dependencies = false;
  bool for_shared_library = false;
};

struct EmbeddingFlags {
  std::vector<std::string> flags;
  std::vector<PcPackage> packages;
  Report report;  // With one target.
};

// The flags that embed the packages' archives, checked against the symbols of every member and completed.
// Throws UsageError for a package that is not there.
EmbeddingFlags find_embedding_flags(const LinkTools& tools, const FlagsRequest& request);

}  // namespace ldwhy::linking
