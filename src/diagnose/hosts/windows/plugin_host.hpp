#pragma once

#include "diagnose/hosts/windows/import_plan.hpp"

namespace ldwhy {

// Has a DLL opened by the program of its own product, if that brings what the DLL lacks. Returns whether it
// does.
bool use_program_nearby(const Subject& subject, TriedPlan& tried);

}  // namespace ldwhy
