#include "knowledge/qt.hpp"

#include "knowledge/library_names.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {

bool is_qt_library(std::string_view path) { return base_name(path).starts_with("libQt"); }

bool is_qt_core(std::string_view path) {
  return is_qt_library(path) && matches_any_glob("QtCore Qt[0-9]Core", library_stem(path));
}

bool is_private_to_qt(std::string_view version) {
  return version.starts_with("Qt_") && version.ends_with("_PRIVATE_API");
}

std::string_view qt_release_in(std::string_view bytes) {
  for (size_t at = find_bytes(bytes, "Qt "); at != std::string_view::npos;
       at = find_bytes(bytes, "Qt ", at + 1)) {
    const std::string_view rest = bytes.substr(at + 3, 16);
    const std::string_view release = rest.substr(0, rest.find_first_not_of(".0123456789"));
    if (std::ranges::count(release, '.') == 2 && rest.substr(release.size()).starts_with(" ("))
      return release;
  }
  return {};
}

}  // namespace ldwhy
