#pragma once

#include "diagnose/link/link_inquiry.hpp"

// What only a link can have wrong with it. Each adds what it can explain.
namespace ldwhy::linking {

// The faults that stop a link before it reads any symbol.
void missing_inputs(const LinkInquiry& inquiry, Findings& found);
void option_left_on(const LinkInquiry& inquiry, Findings& found);
void refused_inputs(const LinkInquiry& inquiry, Findings& found);

// These take away the open references that they explain, before the common causes are asked.
void left_to_host(const LinkInquiry& inquiry, References& open, Findings& found);
void link_order(const LinkInquiry& inquiry, References& open, Findings& found);
void declared_hidden(const LinkInquiry& inquiry, References& open, Findings& found);
void absent_dependency(const LinkInquiry& inquiry, References& open, Findings& found);
void left_to_absent_host(const LinkInquiry& inquiry, References& open, Findings& found);

void not_pic(const LinkInquiry& inquiry, Findings& found);
void duplicate_symbols(const LinkInquiry& inquiry, Findings& found);
void hidden_from_libraries(const LinkInquiry& inquiry, Findings& found);
// What the verdict rests on that could not be read.
void add_assumptions(const LinkInquiry& inquiry, Findings& found);

// From what the real linker has `said`.
Finding linker_refusal(const LinkInquiry& inquiry, std::string_view said);
std::optional<Finding> misread_text_file(const LinkInquiry& inquiry, std::string_view said);

// Under --audit, for a link that succeeds.
void audit_unused_libraries(const LinkInquiry& inquiry, Findings& found);
void audit_baked_paths(const LinkInquiry& inquiry, Findings& found);

}  // namespace ldwhy::linking
