#pragma once

#include <map>

#include "files/file_tree.hpp"

// The import hooks of editable installs, which name each module's place without putting it on sys.path.
namespace ldwhy {

struct Redirect {
  std::string home;            // A package's folder, or a module's file without its ending.
  bool precedes_path = false;  // Otherwise it serves only what sys.path lacks.
};
using Redirects = std::map<std::string, Redirect, std::less<>>;  // By dotted name.

// `hook` is a source file in a site folder, which is imported at the start. Any other file adds nothing.
void read_redirects(const FileTree& files, const std::string& hook, Redirects& redirects);

}  // namespace ldwhy
