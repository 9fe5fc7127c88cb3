#include "support/windows_glob.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNoPlace = std::string_view::npos;

bool is_in_class(std::string_view members, char c) {
  for (size_t i = 0; i < members.size(); ++i) {
    const char first = members[i];
    if (i + 2 < members.size() && members[i + 1] == '-') i += 2;
    if (c >= first && c <= members[i]) return true;
  }
  return false;
}

// How much of the start of `pattern` stands for `c`; 0 if it stands for another.
size_t length_matching(std::string_view pattern, char c) {
  if (pattern.empty()) return 0;
  const bool is_negated = pattern.starts_with("[!") || pattern.starts_with("[^");
  const size_t start = is_negated ? 2 : 1;
  if (const size_t end = pattern[0] == '[' ? pattern.find(']', start + 1) : kNoPlace; end != kNoPlace)
    return is_in_class(pattern.substr(start, end - start), c) != is_negated ? end + 1 : 0;
  const auto folded = [](char one) { return one == '\\' ? '/' : one; };
  return pattern[0] == '?' || folded(pattern[0]) == folded(c) ? 1 : 0;
}

}  // namespace

bool matches_windows_glob(std::string_view pattern, std::string_view text) {
  // After a mismatch, only the latest star needs to take one more character.
  size_t after_star = kNoPlace;
  size_t past_what_it_takes = 0;
  size_t place = 0;
  for (size_t at = 0; at < text.size();) {
    if (pattern.substr(place).starts_with('*')) {
      after_star = ++place;
      past_what_it_takes = at;
    } else if (const size_t length = length_matching(pattern.substr(place), text[at]); length > 0) {
      place += length;
      ++at;
    } else if (after_star != kNoPlace) {
      place = after_star;
      at = ++past_what_it_takes;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', place) == kNoPlace;
}

}  // namespace ldwhy
