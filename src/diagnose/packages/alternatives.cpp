#include "diagnose/packages/alternatives.hpp"

#include "knowledge/library_names.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kFlavours = "cpu cuda cu gpu rocm hip xpu mpich openmpi intelmpi impi nocublaslt";

}  // namespace

std::string_view stem_of(std::string_view path) {
  const std::string_view name = base_name(path);
  if (is_dll_name(name)) return name.substr(0, std::min(name.find(".cp3"), name.size() - 4));
  return name.substr(
      0, std::min({name.find(".so"), name.find(".cpython-"), name.find(".abi3"), name.find(".pypy")}));
}

std::string pattern_of(std::string_view path) {
  // msvcp140_1.dll and msvcp140_2.dll are parts of one runtime.
  if (is_dll_name(path) && is_toolchain_runtime(base_name(path))) return "";
  std::string_view stem = stem_of(path);
  const size_t whole = stem.size();
  for (size_t before = 0; before != stem.size();) {
    before = stem.size();
    stem = stem.substr(0, stem.find_last_not_of(".0123456789_-") + 1);
    const size_t last = stem.find_last_of("._-");
    if (last != std::string_view::npos && matches_any_glob(kFlavours, stem.substr(last + 1)))
      stem = stem.substr(0, last);
  }
  return stem.size() == whole || stem.empty() ? "" : std::string(stem) + '*';
}

}  // namespace ldwhy
