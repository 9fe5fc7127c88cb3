#pragma once

#include "port/checks/inspection.hpp"

// What the checks for a long of 32 bits share.
namespace ldwhy::port {

bool is_long(CXType type);
bool is_wide(CXType type);
// Stands unless the build machine has it too, or the code has asked for the width.
void warn_of_width(Inspection& inspection, const Node& site, const Fact& message, const Remedy& edit,
                   const Nodes& related = {});

}  // namespace ldwhy::port
