#pragma once

#include "findings/finding.hpp"
#include "report/screen.hpp"

namespace ldwhy {

void draw_report(Screen& screen, const Report& report);
std::string render_text(const Report& report, const Terminal& terminal);

}  // namespace ldwhy
