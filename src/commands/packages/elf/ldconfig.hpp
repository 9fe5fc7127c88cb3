#pragma once

#include "files/memory_tree.hpp"

namespace ldwhy {

// Does for the tree's own libraries what ldconfig would: makes their soname links, and puts them in the
// cache.
void run_ldconfig(MemoryTree& files);

}  // namespace ldwhy
