#pragma once

#include <map>

#include "support/text.hpp"

namespace ldwhy {

// One call of dlopen.
struct Opening {
  std::string name;  // A path, or without a slash a name to search for.
  bool global = false;
  bool lazy = false;
  bool deep_binding = false;
  std::string caller{};  // The path of the loaded object that makes the call; empty for the program.
  // Paths that are opened with it, into one scope, as if one file were linked to them all.
  Strings companions{};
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
};

}  // namespace ldwhy
