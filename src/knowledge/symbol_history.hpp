#pragma once

#include <optional>

#include "support/text.hpp"

// Which releases of a framework export which names.
namespace ldwhy {

// The releases that a file may have been built for.
struct BuiltFor {
  std::string_view host;        // As PyPI names it: "torch".
  Strings releases;             // Oldest first, and never empty.
  bool reaches_oldest = false;  // Then a release from before the table may be meant as well.
  bool reaches_newest = false;  // The same for one after it.
};

// By the names that a file imports, or by one. They are mangled, for either string ABI. Those that no release
// exports do not count, nor those that a compiler's runtime may supply. Nothing if none is left, or if no one
// release has them all.
// Leave out weak references, which a file can do without.
std::optional<BuiltFor> releases_exporting(const std::vector<std::string_view>& symbols);
// The same, from the bytes of one table. Throws a FormatError if they are not one.
std::optional<BuiltFor> releases_exporting(const std::vector<std::string_view>& symbols,
                                           std::string_view table);

// All that the table has of this host, oldest first. Empty for a host without a table.
Strings recorded_releases(std::string_view host);

}  // namespace ldwhy
