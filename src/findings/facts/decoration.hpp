#pragma once

#include "findings/fact.hpp"

// How compilers for Windows spell one function differently.
namespace ldwhy {
namespace fact {

FACT(conventions_differ, File user, File library);
FACT(compilers_differ, File user, File library, bool is_user_microsofts);

}  // namespace fact
namespace remedy {

REMEDY(Rebuild, match_convention, File user, File library);
REMEDY(Install, use_one_compiler, File user, File library, bool is_user_microsofts);

}  // namespace remedy
}  // namespace ldwhy
