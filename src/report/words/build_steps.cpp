#include "findings/facts/build_steps.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(nothing_was_written, "nothing was written: `ldwhy link --run -- COMMAND` really links");
WORDS(link_has_failed, "ldwhy: {output:path} did not link");
WORDS(output_is_removed,
      "ldwhy: {output:path} was linked{is_open? with symbols left open}, and is removed so that the build "
      "stops "
      "here");
WORDS(output_is_kept, "ldwhy: {output:path} was linked, and is kept");
WORDS(is_left_open, "{output} leaves {symbols} open, which none of its libraries defines");
WORDS(link_is_not_modelled, "Only the finished library was examined, and not its link: {reason}.");
WORDS(output_is_unchecked,
      "{program} was run, but nothing was checked: ldwhy cannot tell which file it made");
WORDS(
    first_word_was_replaced,
    "{program} was given `link --run` as arguments: for C++, setuptools puts CXX in place of the first word "
    "of LDSHARED or LDCXXSHARED. Unset those, and set CC=ldwhy-cc CXX=ldwhy-c++");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(allow_host_symbols,
      "if the program that opens it defines them, give ldwhy link {is_python?--python PROGRAM|--host "
      "PROGRAM} or "
      "--allow-undefined {glob:quoted} (for ldwhy-cc, in LDWHY_LINK_OPTIONS)");
WORDS(add_in_build_script,
      "in the crate's build.rs, print {lines:and}, after the line of any archive that it links");
WORDS(add_in_automake, "in Makefile.am, add {flags:command} at the end of {variable}");
WORDS(add_in_cmake, "in CMakeLists.txt, add {flags:command} at the end of target_link_libraries({target} …)");
WORDS(add_in_meson, "in meson.build, add {items:and} to the link_args of the target that makes {output}");
WORDS(add_in_setuptools, "add {items:and} at the end of the extension's extra_link_args");

}  // namespace ldwhy::remedy
