#pragma once

#include "linker/trace.hpp"

namespace ldwhy::linking {

// What keeps this relocation of `section` out of a position-independent output, if anything does.
std::optional<FixedAddress> find_fixed_address(const LinkTrace& trace, const Unit& unit,
                                               const Section& section, const Relocation& relocation);

}  // namespace ldwhy::linking
