#include "symbols/symbol_key.hpp"

#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {

std::optional<uint64_t> symbol_key(std::string_view symbol) {
  // The tables are of builds for Linux. Windows' export inline functions too, so their names would mislead.
  if (is_microsoft_name(symbol)) return std::nullopt;
  const std::string declaration = readable(symbol);
  if (is_mangled(declaration)) return std::nullopt;
  // FNV-1a. Demanglers differ in where they put spaces.
  uint64_t key = 0xcbf29ce484222325;
  for (const char c : declaration) {
    if (c != ' ') key = (key ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  }
  return key;
}

}  // namespace ldwhy
