#pragma once

#include "findings/fact.hpp"

// Libraries that come with a language.
namespace ldwhy::fact {

FACT(comes_with_toolchain, Text library, Text language, bool is_tied_to_build);
FACT(no_toolchain_has_it, Text language, Strings variables, Facts others);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Configure, put_toolchain_on_library_path, Text language);
REMEDY(Rebuild, link_runtime_in, File program, bool adds, Text option, Text language);
REMEDY(Rebuild, rebuild_with_toolchain_here, File user, Text language);
REMEDY(Install, install_toolchain, Text language, Text release, File built, Text library);

}  // namespace ldwhy::remedy
