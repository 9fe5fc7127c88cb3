#include "symbols/symbol_key.hpp"

#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {

std::optional<uint64_t> symbol_key(std::string_view symbol) {
  // The tables are made on Linux, where int64_t is a long.
  const std::string declaration =
      is_microsoft_name(symbol) ? replace_all(readable(symbol), "__int64", "long") : readable(symbol);
  if (is_mangled(declaration)) return std::nullopt;
  // FNV-1a. Demanglers differ in where they put spaces.
  uint64_t key = 0xcbf29ce484222325;
  for (const char c : declaration) {
    if (c != ' ') key = (key ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  }
  return key;
}

}  // namespace ldwhy
