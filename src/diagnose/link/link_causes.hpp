#pragma once

#include "diagnose/link/neighbourhood.hpp"

// Each cause adds what it can explain. Those that are given open references take away the ones they explain.
namespace ldwhy::linking {

// The faults that stop a link before it reads any symbol.
void missing_inputs(const LinkInquiry& inquiry, const Neighbourhood& nearby, Diagnoses& found);
void option_left_on(const LinkInquiry& inquiry, Diagnoses& found);
void refused_inputs(const LinkInquiry& inquiry, Diagnoses& found);

// The libraries that one archive or shared library lacks, or the object files if `holder` is null.
struct Shortfall {
  const Input* holder = nullptr;
  Candidates providers{};
  References references{};
};

struct OpenCase {
  const LinkInquiry& inquiry;
  const Neighbourhood& nearby;
  References references;
  Diagnoses& found;
  std::vector<Shortfall> shortfalls{};
};

// In the order in which they are asked.
void left_to_host(OpenCase& open);
void link_order(OpenCase& open);
void declared_hidden(OpenCase& open);
void absent_dependency(OpenCase& open);
void underlinked_to_declared(OpenCase& open);
void other_spellings(OpenCase& open);
void hidden_in_library(OpenCase& open);
void wrong_copy(OpenCase& open);
void underlinked_to_nearby(OpenCase& open);
void object_left_out(OpenCase& open);
void underlinked_to_installed(OpenCase& open);
void underlinked_to_absent(OpenCase& open);
void runtime_too_old(OpenCase& open);
void other_signature(OpenCase& open);
void never_defined(OpenCase& open);
// Makes one finding of each shortfall, wherever its libraries were found.
void report_shortfalls(OpenCase& open);

void not_pic(const LinkInquiry& inquiry, Diagnoses& found);
void duplicate_symbols(const LinkInquiry& inquiry, Diagnoses& found);
void hidden_from_libraries(const LinkInquiry& inquiry, Diagnoses& found);
// What the verdict rests on that could not be read.
void add_assumptions(const LinkInquiry& inquiry, Diagnoses& found);

// From what the real linker has `said`.
Diagnosis linker_refusal(const LinkInquiry& inquiry, std::string_view said);
std::optional<Diagnosis> misread_text_file(const LinkInquiry& inquiry, std::string_view said);

// Under --audit, for a link that succeeds.
void audit_unused_libraries(const LinkInquiry& inquiry, Diagnoses& found);
void audit_baked_paths(const LinkInquiry& inquiry, Diagnoses& found);

}  // namespace ldwhy::linking
