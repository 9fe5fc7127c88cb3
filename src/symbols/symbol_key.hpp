#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace ldwhy {

// A hash of the readable name, and so the same under either string ABI, mangled or not. The tables of symbol
// history hold these: a change to `readable` means making them again.
// Nothing for a name that does not demangle, since its twin of the other ABI cannot be told.
std::optional<uint64_t> symbol_key(std::string_view symbol);

}  // namespace ldwhy
