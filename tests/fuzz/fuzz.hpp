#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "support/errors.hpp"

namespace ldwhy::fuzz {

inline std::string_view text_of(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

inline void require(bool holds) {
  if (!holds) std::abort();
}

// Reads both ends of a view, so that the sanitizer sees one that has strayed.
inline void touch(std::string_view view) {
  const volatile char* bytes = view.data();
  if (!view.empty()) static_cast<void>(bytes[0] + bytes[view.size() - 1]);
}

// A FormatError is the right answer to bad input. Any other exception is a finding.
template <class Read>
void attempt(const Read& read) {
  try {
    read();
  } catch (const FormatError& error) {
    require(*error.what() != '\0');
  }
}

}  // namespace ldwhy::fuzz
