#pragma once

#include <string_view>

namespace ldwhy {

// As fnmatch, which Windows lacks, except that a backslash is a slash and escapes nothing.
bool matches_windows_glob(std::string_view pattern, std::string_view text);

}  // namespace ldwhy
