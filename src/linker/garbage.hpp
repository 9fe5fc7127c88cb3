#pragma once

#include "linker/trace.hpp"

namespace ldwhy::linking {

// What --gc-sections does: drops each section that nothing leads to from the entry point or the exports.
void drop_unreachable_sections(LinkTrace& trace);

}  // namespace ldwhy::linking
