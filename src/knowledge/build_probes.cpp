#include "knowledge/build_probes.hpp"

#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

// Source: autoconf's and libtool's macros, CMake's try_compile, Meson's compiler checks, waf, SCons, and the
// configure scripts of FFmpeg, QEMU, nginx and zlib.
bool is_output_of_probe(std::string_view path) {
  constexpr std::string_view kNames = "conftest conftest[._0-9]* libconftest.* cmTC_* libcmTC_* ztest[0-9]*";
  constexpr std::string_view kPlaces =
      "*/CMakeFiles/CMakeTmp/* */CMakeFiles/CMakeScratch/* */CMakeFiles/*/CompilerId*/* */meson-private/* "
      "*/conftest.dir/* */.conf_check_*/* */.sconf_temp/* */ffconf.*/* */config-temp/* */objs/autotest";
  return matches_any_glob(kNames, base_name(path)) || matches_any_glob(kPlaces, path);
}

}  // namespace ldwhy
