#pragma once

#include "findings/fact.hpp"

// Another build of the library that a link makes.
namespace ldwhy::fact {

FACT(other_build_defines, File copy, Symbols symbols);

}  // namespace ldwhy::fact
