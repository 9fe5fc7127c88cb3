#include "knowledge/bundlers.hpp"

#include <array>

#include "support/text.hpp"

namespace ldwhy {
namespace {

// Source: PyInstaller's bootloader, and the runtime of AppImages.
constexpr auto kBundlers = std::to_array<Bundler>({
    {"_MEI*", "_PYI_* _MEIPASS2", "LD_LIBRARY_PATH_ORIG"},
    {".mount_* appimage_extracted_*", "APPIMAGE"},
});

}  // namespace

const Bundler* bundler_of(std::string_view path) {
  for (const std::string_view name : tokens(path, "/")) {
    for (const Bundler& bundler : kBundlers) {
      if (matches_any_glob(bundler.folders, name)) return &bundler;
    }
  }
  return nullptr;
}

const Bundler* bundler_that_sets(std::string_view variable) {
  for (const Bundler& bundler : kBundlers) {
    if (matches_any_glob(bundler.variables, variable)) return &bundler;
  }
  return nullptr;
}

}  // namespace ldwhy
