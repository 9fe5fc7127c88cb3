#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "support/text.hpp"

// The runtimes of compilers and languages. Fields that hold several names are globs, parted by spaces.
namespace ldwhy {

// One whose names a compiler writes, and no programmer.
struct CompilerRuntime {
  std::string_view symbols;
  std::string_view name;
  std::string_view option;          // With which a link gets it.
  bool is_left_to_program = false;  // Clang never links it into a library.
};
// Null for any other name.
const CompilerRuntime* compiler_runtime_of(std::string_view symbol);

// One of which a process should have a single copy.
struct SharedRuntime {
  enum class Harm : uint8_t { Threads, Calls, Registries, Objects };
  std::string_view name;
  std::string_view marks;   // Exact names, any of which marks a copy.
  std::string_view files;   // Link names, for marks that its wrappers and private users export too.
  std::string_view parts;   // Link names that are pieces of one copy.
  std::string_view fronts;  // Link names of mere interfaces or subsets, which may stand beside any copy.
  Harm harm;
  std::string_view symptom{};
};
std::span<const SharedRuntime> shared_runtimes(bool is_windows);

// An interpreter that some programs have built in, and that is a library too.
struct HostRuntime {
  std::string_view library;    // Its link name, without a release.
  std::string_view mark;       // A function that every copy exports.
  std::string_view installer;  // That builds or fetches modules for the program that runs it.
  bool starts_when_loaded = false;
};
std::span<const HostRuntime> host_runtimes();

// Other libraries export these only because they have the runtime linked in.
bool belongs_to_cxx_runtime(std::string_view symbol);
// A part of it that all C++ code uses, in any release.
bool is_basic_cxx(std::string_view symbol);
// A name that glibc's headers put in the place of a standard one, and that musl lacks.
bool is_glibc_substitute(std::string_view symbol);
// The libraries, such as libpthread, in which glibc kept any of these until they joined libc.
Strings former_homes_of(const NameSet& symbols);
// The symbol version that such a name implies even where it is not stated, or nothing.
std::string_view version_implied_by(std::string_view symbol);

}  // namespace ldwhy
