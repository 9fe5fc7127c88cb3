#pragma once

#include "commands/observe/child.hpp"
#include "commands/observe/held_signals.hpp"
#include "commands/observe/trace/tracer.hpp"

namespace ldwhy {

// Waits for the child in `outcome` and fills in how it ended. Meanwhile it feeds the tracer,
// keeps the time limit and stands in for the child where signals are concerned. `relay` is a child to spare.
void supervise(const ChildRequest& request, const HeldSignals& signals, Tracer& tracer, pid_t relay,
               ChildOutcome& outcome);

}  // namespace ldwhy
