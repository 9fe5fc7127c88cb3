#pragma once

#include <string_view>

namespace ldwhy {

// A tool whose programs unpack or mount their libraries as they start.
struct Bundler {
  std::string_view folders;       // Globs for the name of the folder that it makes.
  std::string_view variables;     // Globs for those by which it tells its processes of it.
  std::string_view saved_path{};  // The variable that holds what LD_LIBRARY_PATH was before.
};

// For a path that is or lies in such a folder. Null for any other.
const Bundler* bundler_of(std::string_view path);
const Bundler* bundler_that_sets(std::string_view variable);

}  // namespace ldwhy
