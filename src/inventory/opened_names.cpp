#include "inventory/opened_names.hpp"

#include "knowledge/library_names.hpp"
#include "support/text.hpp"

namespace ldwhy {

std::string_view constants_of_opener(const Binary& binary) {
  bool is_opener = false;
  binary.for_each_import([&](const Import& symbol) {
    is_opener |= symbol.name == "dlopen" || symbol.name == "lt_dlopen" || symbol.name == "g_module_open";
  });
  return is_opener ? binary.section(".rodata") : "";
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
