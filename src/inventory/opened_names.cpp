#include "inventory/opened_names.hpp"

#include "formats/elf/sections.hpp"
#include "inventory/export_index.hpp"
#include "knowledge/library_names.hpp"
#include "support/text.hpp"

namespace ldwhy {

std::string_view constants_of_opener(const Image& image) {
  return unless_damaged([&]() -> std::string_view {
    if (!image.dynamic || !image.architecture) return {};
    const auto is_opener = [&](const Reference& reference) {
      const Symbol symbol = image.dynamic->symbols.at(reference.symbol);
      return image.dynamic->symbols.is_named(symbol, "dlopen") ||
             image.dynamic->symbols.is_named(symbol, "lt_dlopen") ||
             image.dynamic->symbols.is_named(symbol, "g_module_open");
    };
    if (std::ranges::none_of(image.references(ReferenceFilter::ThatCanFail).list, is_opener)) return {};
    const ElfSections sections(*image.elf);
    for (const Section& section : sections.all()) {
      if (sections.name(section) == ".rodata") return sections.contents(section).view();
    }
    return {};
  });
}

std::vector<std::string_view> libraries_named_in(std::string_view constants) {
  constexpr size_t kLongestName = 255;
  const auto is_of_name = [](char c) { return is_identifier_char(c) || c == '-' || c == '+' || c == '.'; };
  std::vector<std::string_view> names;
  for (size_t end = find_bytes(constants, ".so"); end != std::string_view::npos;
       end = find_bytes(constants, ".so", end + 1)) {
    const std::string_view next = constants.substr(end + 3, 1);
    if (!next.starts_with('.') && !next.starts_with('\0')) continue;
    size_t start = end;
    while (start > 0 && end - start < kLongestName && is_of_name(constants[start - 1])) --start;
    if (start < end) names.push_back(link_name(constants.substr(start, end + 3 - start)));
  }
  return names;
}

}  // namespace ldwhy
