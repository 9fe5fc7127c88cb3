#include "python/versions.hpp"

#include "support/text.hpp"

namespace ldwhy {
namespace {

struct Version {
  uint64_t epoch = 0;
  std::vector<uint64_t> numbers;
  std::string ending;  // rc1, post2 or dev3, in lower case.

  explicit Version(std::string_view text) {
    text = public_version(trim(text));
    if (const size_t mark = text.find('!'); mark != std::string_view::npos) {
      epoch = parse_number(text.substr(0, mark)).value_or(0);
      text.remove_prefix(mark + 1);
    }
    if (text.starts_with('v')) text.remove_prefix(1);
    while (!text.empty() && is_digit(text[0])) {
      const size_t length = std::min(text.find_first_not_of(kDigits), text.size());
      numbers.push_back(parse_number(text.substr(0, length)).value_or(0));
      text.remove_prefix(length + text.substr(length).starts_with('.'));
    }
    for (const std::string_view part : tokens(text, ".-_")) ending += lowercase(part);
  }

  uint64_t number(size_t i) const { return i < numbers.size() ? numbers[i] : 0; }

  int stage() const {
    if (ending.empty()) return 0;
    if (ending.starts_with("post") || is_digit(ending[0])) return 1;
    return ending.starts_with("dev") ? -2 : -1;
  }

  bool starts_with(const Version& prefix, size_t count) const {
    for (size_t i = 0; i < count; ++i) {
      if (number(i) != prefix.number(i)) return false;
    }
    return epoch == prefix.epoch;
  }
};

int compare(const Version& left, const Version& right) {
  if (left.epoch != right.epoch) return left.epoch < right.epoch ? -1 : 1;
  for (size_t i = 0; i < std::max(left.numbers.size(), right.numbers.size()); ++i) {
    if (left.number(i) != right.number(i)) return left.number(i) < right.number(i) ? -1 : 1;
  }
  return left.stage() != right.stage() ? left.stage() - right.stage()
                                       : compare_naturally(left.ending, right.ending);
}

std::pair<std::string_view, std::string_view> split_clause(std::string_view clause) {
  clause = trim(clause);
  const size_t length = std::min(clause.find_first_not_of("<>=!~"), clause.size());
  return {clause.substr(0, length), trim(clause.substr(length))};
}

bool satisfies_clause(std::string_view text, std::string_view clause) {
  const auto [sign, operand] = split_clause(clause);
  const Version version(text);
  const Version bound(operand.substr(0, operand.find('*')));
  if (version.numbers.empty() || bound.numbers.empty()) return true;
  const int order = compare(version, bound);
  // A build from source calls itself 2.3.0a0+git, and is that release as far as linking goes.
  const bool is_that_release =
      order == 0 || (bound.stage() == 0 && !local_version(text).empty() && release_numbers(text) == operand);
  if (sign == "<") return order < 0;
  if (sign == "<=") return order <= 0;
  if (sign == ">") return order > 0;
  if (sign == ">=") return order >= 0 || is_that_release;
  if (sign == "~=") return order >= 0 && version.starts_with(bound, bound.numbers.size() - 1);
  const bool is_prefix = operand.ends_with('*') || sign == "=";
  const bool is_equal = is_prefix ? version.starts_with(bound, bound.numbers.size()) : is_that_release;
  return sign == "!=" ? !is_equal : is_equal;
}

}  // namespace

std::string_view local_version(std::string_view version) {
  return version.substr(std::min(public_version(version).size() + 1, version.size()));
}

std::string release_numbers(std::string_view version, size_t count) {
  Strings numbers;
  for (const uint64_t number : Version(version).numbers) {
    if (numbers.size() < count) numbers.push_back(std::to_string(number));
  }
  return join(numbers, ".");
}

int compare_versions(std::string_view left, std::string_view right) {
  return compare(Version(left), Version(right));
}

bool satisfies(std::string_view version, std::string_view specifier) {
  return std::ranges::any_of(split(specifier, "|"), [&](std::string_view choice) {
    return std::ranges::all_of(tokens(choice, ","),
                               [&](std::string_view clause) { return satisfies_clause(version, clause); });
  });
}

std::string_view pinned_version(std::string_view specifier) {
  const auto [sign, operand] = split_clause(specifier);
  const bool is_exact =
      (sign.empty() || sign.starts_with("==")) && operand.find_first_of("*,|") == std::string_view::npos;
  return is_exact ? operand : "";
}

std::string simplified(std::string_view specifier) {
  Strings kept;
  for (const std::string_view clause : tokens(specifier, ",")) {
    const auto same_side = std::ranges::find_if(kept, [&](const std::string& other) {
      return other[0] == clause[0] && (clause[0] == '<' || clause[0] == '>') && !has(specifier, '|');
    });
    if (same_side == kept.end()) {
      add_once(kept, clause);
    } else if (!satisfies(split_clause(*same_side).second, clause)) {
      *same_side = clause;
    }
  }
  return join(kept, ",");
}

std::string newest_admitted(std::string_view specifier) {
  for (const std::string_view clause : tokens(split(specifier, "|").back(), ",")) {
    const auto [sign, operand] = split_clause(clause);
    std::vector<uint64_t> numbers = Version(operand).numbers;
    if (sign.starts_with('>') || sign == "!=" || numbers.empty()) continue;
    if (sign == "<=" || !pinned_version(clause).empty()) return std::string(operand);
    if (sign == "~=") numbers.pop_back();
    while (sign == "<" && numbers.size() > 1 && numbers.back() == 0) numbers.pop_back();
    if (sign == "<" && numbers.back() > 0) --numbers.back();
    std::string version;
    for (const uint64_t number : numbers) version += std::to_string(number) + '.';
    return version + "999";
  }
  return "";
}

}  // namespace ldwhy
