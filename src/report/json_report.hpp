#pragma once

#include "findings/finding.hpp"

namespace ldwhy {

struct DependencyTree;

std::string render_json(const Report& report);
// The report of the tree's one target, which gains "tree", "bindings" and "definitions".
std::string render_json(const DependencyTree& tree);

}  // namespace ldwhy
