#pragma once

#include "linker/trace.hpp"

namespace ldwhy::linking {

// Whether the linker defines this symbol itself when nothing else does.
bool is_provided_by_linker(const LinkTrace& trace, std::string_view symbol);

}  // namespace ldwhy::linking
