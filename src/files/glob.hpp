#pragma once

#include "files/file_tree.hpp"
#include "support/text.hpp"

namespace ldwhy {

// The paths below `folder` that match, sorted by name. `pattern` may hold slashes.
Strings matching_paths(const FileTree& files, const std::string& folder, std::string_view pattern);

}  // namespace ldwhy
