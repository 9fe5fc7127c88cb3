#pragma once

#include "findings/finding.hpp"
#include "report/screen.hpp"

namespace ldwhy {

// As render_text, for a link that was really run: the last line is `ending`, which says what became of it.
std::string render_build_step(const Report& report, const Terminal& terminal, const Fact& ending);

}  // namespace ldwhy
