#pragma once

#include <cstddef>

namespace ldwhy {

// How many this process may run on.
size_t usable_cores();

}  // namespace ldwhy
