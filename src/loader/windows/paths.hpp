#pragma once

#include "loader/target_system.hpp"

// Paths as Windows reads them, in a tree that may not.
namespace ldwhy {

// The path as the tree spells it, or nothing. A name in the very case that is asked for wins.
std::string find_ignoring_case(const RememberingTree& files, std::string_view path);

// A path that a file or variable of Windows holds, in the tree and in its case where it exists. The top of a
// --root stands for every drive, and wine's Z: for the top of this machine's files.
std::string from_windows_path(const TargetSystem& system, std::string_view path);

// The folders of a Windows process's PATH, which may be written for Linux too.
Strings windows_path_folders(const TargetSystem& system);

// In lower case, and with the ".dll" that the loader adds to a name without an ending.
std::string dll_key(std::string_view name);

// Whether the name has an ending that only Windows' programs and libraries have.
bool is_named_for_windows(std::string_view path);

}  // namespace ldwhy
