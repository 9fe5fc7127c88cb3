#include "findings/facts/toolchains.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(comes_with_toolchain,
      "{library} comes with {language}{is_tied_to_build?, and only from the toolchain that built its user}.");
WORDS(no_toolchain_has_it,
      "No installation of {language} has it: not through {variables:or}, on PATH or in a usual "
      "place.{others? There "
      "{others#is|are} only {others}.}");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(put_toolchain_on_library_path, "run it with {language}'s libraries in LD_LIBRARY_PATH");
WORDS(link_runtime_in,
      "build {program} {adds?with|without} {option}, so that it holds {language}'s libraries itself");
WORDS(rebuild_with_toolchain_here, "rebuild {user} with the {language} toolchain that is installed");
WORDS(install_toolchain,
      "install {built?the {language} toolchain that built {built}{release?, {release}}|{language}}, then put "
      "its "
      "folder with {library} in LD_LIBRARY_PATH");

}  // namespace ldwhy::remedy
