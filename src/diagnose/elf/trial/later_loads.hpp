#pragma once

#include "diagnose/elf/trial/indexed_process.hpp"

namespace ldwhy {

// How a library that the process may open later, or one that such a library needs, would come to be another
// file or none. Empty if none would.
std::string effect_on_later_loads(const IndexedProcess& before, const IndexedProcess& after);

}  // namespace ldwhy
