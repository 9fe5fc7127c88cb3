#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <map>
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

// The same for what answers the user with a UsageError.
template <class Read>
void allow_refusal(const Read& read) {
  try {
    read();
  } catch (const UsageError& error) {
    require(*error.what() != '\0');
  }
}

// The first line, and the rest.
inline std::pair<std::string_view, std::string_view> cut(std::string_view text) {
  const size_t end = std::min(text.find('\n'), text.size());
  return {text.substr(0, end), text.substr(std::min(end + 1, text.size()))};
}

using Readers = std::map<std::string_view, void (*)(std::string_view)>;

// The first line names the reader that gets the rest. libFuzzer keeps no input that is answered with -1.
inline int dispatch(std::string_view input, const Readers& readers) {
  const auto [name, text] = cut(input);
  const auto reader = readers.find(name);
  if (reader == readers.end()) return -1;
  reader->second(text);
  return 0;
}

}  // namespace ldwhy::fuzz
