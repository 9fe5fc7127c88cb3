#pragma once

#include <string_view>
#include <vector>

#include "formats/binary.hpp"

// What a file may ask dlopen for, by the strings among its constants.
namespace ldwhy {

// Empty for a file that does not call dlopen.
std::string_view constants_of_opener(const Binary& binary);

// The link names of the libraries that they name.
std::vector<std::string_view> libraries_named_in(std::string_view constants);

}  // namespace ldwhy
