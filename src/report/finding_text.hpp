#pragma once

#include "report/screen.hpp"
#include "report/summary.hpp"

// A finding on a terminal.
namespace ldwhy {

void draw_finding(Screen& screen, const FindingGroup& group);
void draw_note(Screen& screen, const FindingGroup& group, const Report& report);
// The broken imports first, and all else folded.
void draw_by_package(Screen& screen, const std::vector<FindingGroup>& groups);

// Its parts.
void draw_indented(Screen& screen, const Spans& spans);
void draw_headline(Screen& screen, const Finding& finding, const std::string& aside = "");
void draw_evidence(Screen& screen, const Finding& finding);
void draw_remedies(Screen& screen, const Finding& finding);

}  // namespace ldwhy
