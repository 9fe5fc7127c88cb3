#pragma once

#include "findings/finding.hpp"

// A library's data, of which the program holds a copy in the size that it had at link time.
namespace ldwhy::fact {

FACT(copy_has_other_size, File program, Number kept, Symbols symbol, Number bytes, File library);
FACT(uses_short_copy, File user);
FACT(may_read_past_copy, File program);
FACT(virtual_calls_go_astray, bool has_grown);
FACT(meets_other_layout, File program, File library);

}  // namespace ldwhy::fact

namespace ldwhy {

// The loader goes on after such a fault, and no function is missing.
inline bool is_of_copied_data(const Finding& finding) {
  return finding.lacking == Lacking::Nothing && std::ranges::any_of(finding.evidence, [](const Fact& one) {
           return one.is(fact::copy_has_other_size);
         });
}

}  // namespace ldwhy
