#pragma once

#include <string>
#include <vector>

#include "files/file_tree.hpp"
#include "formats/binary.hpp"

// What makes a shared library a Python extension.
namespace ldwhy {

// _core.cpython-311-x86_64-linux-gnu.so is the module `_core`, with the tag cpython-311-x86_64-linux-gnu.
struct ModuleFile {
  std::string_view module;
  std::string_view tag;  // Empty in _core.so. On Windows it is such as cp311-win_amd64.

  explicit ModuleFile(std::string_view path);
  bool is_tagged() const { return is_for_one_interpreter() || !stable_abi().empty(); }
  bool is_for_one_interpreter() const;
  // "3.11" or "3.13t", if the tag is CPython's.
  std::string version() const;
  // That, or "pypy3.9".
  std::string release() const;
  // "abi3" or "abi3t". Since Python 3.15 a platform may follow it in the tag.
  std::string_view stable_abi() const;
  // "gnu" or "musl", if the tag tells which C library its Python has.
  std::string_view c_library() const;
};

// Python 3.15 brought abi3t, and a platform in the names of stable modules. Source: PEP 803, and CPython's
// dynload_shlib.c.
inline constexpr uint64_t kFirstWithAbi3t = 15;

// .so or .pyd.
bool has_module_ending(std::string_view name);
// Whether a module for the other of Linux and Windows has neither a build for this one nor its source beside
// it.
bool lacks_twin(const FileTree& files, const std::string& path);
// What its init function is named for: the module, or for a package's __init__ the folder.
std::string imported_name(const FileTree& files, std::string_view path);
// Whether a version such as "3.14t" is at least 3.MINOR.
bool is_python_from(std::string_view version, uint64_t minor);

bool is_python_api(std::string_view symbol);
bool is_init_function(std::string_view symbol);
// The interpreter itself, or its libpython.
bool is_python_runtime(const Binary& binary);

// Of a runtime, whether it has no GIL. Of a module, whether its code shows that it was built for such a one.
bool is_free_threaded(const Binary& binary);

// Its PyInit_ functions.
std::vector<std::string_view> init_functions_of(const Binary& binary);
bool has_init_function(const Binary& binary, std::string_view module);

}  // namespace ldwhy
