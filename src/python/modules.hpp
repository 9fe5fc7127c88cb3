#pragma once

#include <string>
#include <vector>

#include "formats/binary.hpp"

// What makes a shared library a Python extension.
namespace ldwhy {

// _core.cpython-311-x86_64-linux-gnu.so is the module `_core`, with the tag cpython-311-x86_64-linux-gnu.
struct ModuleFile {
  std::string_view module;
  std::string_view tag;  // Empty in _core.so.

  explicit ModuleFile(std::string_view path);
  bool is_tagged() const { return is_for_one_interpreter() || tag == "abi3"; }
  bool is_for_one_interpreter() const { return tag.starts_with("cpython-") || tag.starts_with("pypy"); }
  // "3.11" or "3.13t", if the tag is CPython's.
  std::string version() const;
};

bool is_python_api(std::string_view symbol);
bool is_init_function(std::string_view symbol);
// The interpreter itself, or its libpython.
bool is_python_runtime(const Binary& binary);

// Its PyInit_ functions.
std::vector<std::string_view> init_functions_of(const Binary& binary);
bool has_init_function(const Binary& binary, std::string_view module);

}  // namespace ldwhy
