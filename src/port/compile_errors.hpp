#pragma once

#include "port/machine.hpp"
#include "port/syntax/program.hpp"

namespace ldwhy::port {

// Whether GCC, too, would stop at this diagnostic, or leave a symbol undefined.
bool stops_build(const Diagnostic& diagnostic, const Unit& unit);

// The errors of `target` that `host` does not have.
Findings target_only_errors(const Program& target, const Unit& host, const Machine& machine);

}  // namespace ldwhy::port
