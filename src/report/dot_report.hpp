#pragma once

#include <string>

namespace ldwhy {

struct DependencyTree;

// For Graphviz: a node for each file, and an edge for each request, labelled with the rule that answered it.
std::string render_dot(const DependencyTree& tree);

}  // namespace ldwhy
