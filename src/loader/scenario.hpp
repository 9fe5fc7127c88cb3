#pragma once

#include <map>

#include "support/text.hpp"

namespace ldwhy {

// Where Windows looks for the dependencies of a file that is opened.
enum class DllSearch : uint8_t {
  BesideFile,  // Flags 0x1100, as for a Python extension: its folder, the program's, added ones, System32.
  Restricted,  // Flags 0x1000: the same without its folder.
  Standard,    // No flags: the program's folder, Windows' own, the working folder, PATH.
  Altered,     // LOAD_WITH_ALTERED_SEARCH_PATH: the same with its folder for the program's.
};

// One call of dlopen or LoadLibraryEx.
struct Opening {
  std::string name;  // A path, or without a slash a name to search for.
  bool global = false;
  bool lazy = false;
  bool deep_binding = false;
  std::string caller{};  // The path of the loaded object that makes the call; empty for the program.
  // Paths that are opened with it, into one scope, as if one file were linked to them all.
  Strings companions{};

  // The rest is for Windows.
  DllSearch search = DllSearch::BesideFile;
  bool retries_standard = false;  // Where a library is not found, it is opened again without flags.
  Strings added_folders{};        // By AddDllDirectory, before this call. They stay.
  Strings path_folders{};         // Put at the front of PATH before this call. They stay.
};

// What a process does: it starts, and then opens libraries.
struct Scenario {
  // If empty, a stand-in that needs only the C library, under the loader that suits the last opening.
  std::string program{};
  std::vector<Opening> openings{};
  // The file under judgement is the program, although it opens libraries.
  bool judges_program = false;
  // Has the stand-in depend on the last opening instead of opening it.
  bool links_last_opening = false;
  // For asking "what if": a file that answers a name which is not loaded yet, ahead of any search.
  // An empty path means that the name is not found, wherever copies lie.
  std::map<std::string, std::string, std::less<>> substitutes{};
  // Looks up every reference and keeps the answers. A verdict needs far fewer lookups.
  bool records_bindings = false;
  // For Windows: added by AddDllDirectory before the first opening.
  Strings dll_directories{};
  // Where the files are for Windows, and lie in a place that is not.
  bool is_on_linux = false;
};

}  // namespace ldwhy
