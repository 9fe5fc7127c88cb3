#pragma once

#include "findings/fact.hpp"

// A link that is really run, as a step of a build.
namespace ldwhy::fact {

FACT(nothing_was_written);
FACT(link_has_failed, File output);
FACT(output_is_removed, File output, bool is_open);
FACT(output_is_kept, File output);
FACT(is_left_open, File output, Symbols symbols);
FACT(link_is_not_modelled, Text reason);
FACT(output_is_unchecked, Text program);
FACT(first_word_was_replaced, Text program);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Configure, allow_host_symbols, Text glob, bool is_python);
REMEDY(EditSource, add_in_build_script, Strings lines);
REMEDY(EditSource, add_in_automake, Text variable, Strings flags);
REMEDY(EditSource, add_in_cmake, Text target, Strings flags);
REMEDY(EditSource, add_in_meson, File output, Strings items);
REMEDY(EditSource, add_in_setuptools, Strings items);

}  // namespace ldwhy::remedy
