#pragma once

#include <string_view>

namespace ldwhy {

// A library that distributions supply, with its package in two families of them.
struct SystemLibrary {
  std::string_view name;
  std::string_view debian;
  std::string_view red_hat;
};

// Null for one that is not well known.
const SystemLibrary* find_system_library(std::string_view name);

}  // namespace ldwhy
