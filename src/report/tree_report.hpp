#pragma once

#include "report/screen.hpp"

namespace ldwhy {

struct DependencyTree;

// The requests and, if a symbol was asked about, its bindings; not the findings.
void draw_tree(Screen& screen, const DependencyTree& tree);

}  // namespace ldwhy
