#pragma once

#include "loader/process.hpp"

namespace ldwhy {

// The checks between mapping and relocation: symbol versions, packed relocations and the processor's level.
void check_gates(Process& process, const LoadedObject& object);

}  // namespace ldwhy
