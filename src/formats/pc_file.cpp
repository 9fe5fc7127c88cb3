#include "formats/pc_file.hpp"

#include <compare>
#include <tuple>

#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Variables that double each other would otherwise grow without bound.
constexpr size_t kMostExpandedBytes = 16 << 20;

using Variables = PcFile::Definitions;

struct LogicalLine {
  std::string text;
  int number = 0;
};

// Joins continued lines and drops comments.
std::vector<LogicalLine> logical_lines(std::string_view text) {
  const std::string unix_text =
      replace_all(replace_all(without_byte_order_mark(text), "\r\n", "\n"), "\r", "\n");
  std::vector<LogicalLine> lines;
  bool continued = false;
  int number = 0;
  for (std::string_view line : split(unix_text, "\n")) {
    ++number;
    if (continued) line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!continued) lines.push_back({"", number});
    continued = false;
    std::string& joined = lines.back().text;
    for (size_t i = 0; i < line.size() && line[i] != '#'; ++i) {
      if (line[i] != '\\') {
        joined += line[i];
      } else if (++i == line.size()) {
        continued = true;
      } else {
        joined.append(line[i] == '#' ? "" : "\\").push_back(line[i]);
      }
    }
  }
  return lines;
}

std::string expand(std::string_view value, const Variables& variables, int line, size_t& expanded) {
  std::string result;
  for (size_t start = value.find("${"); start != std::string_view::npos; start = value.find("${")) {
    const size_t end = value.find('}', start);
    if (end == std::string_view::npos) break;
    result += value.substr(0, start);
    if (const auto known = variables.find(value.substr(start + 2, end - start - 2));
        known != variables.end()) {
      result += known->second;
      expanded += known->second.size();
    }
    if (expanded > kMostExpandedBytes)
      throw FormatError(format("line {}", line), "takes the file's variables past 16 MiB");
    value.remove_prefix(end + 1);
  }
  return result.append(value);
}

// A value that starts with a quote loses every such quote that is not escaped.
std::string unquoted(std::string_view value) {
  const char quote = value.starts_with('"') || value.starts_with('\'') ? value[0] : '\0';
  std::string plain;
  for (size_t i = 0; i < value.size(); ++i) {
    const bool is_escape = quote && value[i] == '\\' && i + 1 < value.size() && value[i + 1] == quote;
    if (is_escape || value[i] != quote) plain += value[is_escape ? ++i : i];
  }
  return plain;
}

// The next run of digits or of letters, or a tilde.
std::string_view take_version_part(std::string_view& version) {
  const auto is_letter = [](char c) { return is_lower(c) || is_upper(c); };
  while (!version.empty() && !is_digit(version[0]) && !is_letter(version[0]) && version[0] != '~')
    version.remove_prefix(1);
  size_t length = version.empty() ? 0 : 1;
  while (length < version.size() && version[0] != '~' &&
         (is_digit(version[0]) ? is_digit(version[length]) : is_letter(version[length]))) {
    ++length;
  }
  const std::string_view part = version.substr(0, length);
  version.remove_prefix(length);
  return part;
}

// RPM's order: a tilde comes before the end, the end before letters, and letters before numbers.
std::strong_ordering compare_versions(std::string_view left, std::string_view right) {
  const auto weight = [](std::string_view part) {
    const int kind = part.empty() ? 1 : part == "~" ? 0 : is_digit(part[0]) ? 3 : 2;
    part.remove_prefix(std::min(part.find_first_not_of('0'), part.size()));
    return std::tuple(kind, kind == 3 ? part.size() : 0, part);
  };
  while (!left.empty() || !right.empty()) {
    const std::strong_ordering order = weight(take_version_part(left)) <=> weight(take_version_part(right));
    if (std::is_neq(order)) return order;
  }
  return std::strong_ordering::equal;
}

}  // namespace

PcFile::PcFile(std::string_view text, std::string_view directory, const Definitions& given) {
  Variables variables = given;
  size_t expanded = 0;
  variables["pcfiledir"] = replace_all(directory, " ", "\\ ");
  for (const LogicalLine& line : logical_lines(text)) {
    const std::string_view whole = trim(line.text);
    const size_t separator = whole.find_first_of(":=");
    if (separator == std::string_view::npos) continue;
    const std::string name(trim(whole.substr(0, separator)));
    const std::string_view value = trim(whole.substr(separator + 1));
    if (whole[separator] == '=') {
      if (!given.contains(name)) variables[name] = expand(unquoted(value), variables, line.number, expanded);
    } else {
      fields_.push_back({name, expand(value, variables, line.number, expanded), line.number});
    }
  }
}

std::vector<PcField> PcFile::fields(std::string_view name) const {
  std::vector<PcField> found;
  for (const PcField& field : fields_) {
    if (lowercase(field.name) == lowercase(name)) found.push_back(field);
  }
  return found;
}

Strings split_flags(std::string_view value) {
  Strings words(1);
  char quote = 0;
  for (size_t i = 0; i < value.size(); ++i) {
    const char c = value[i];
    const bool escapes = c == '\\' && i + 1 < value.size() &&
                         (quote == 0 || (quote == '"' && has(std::string_view("\"\\$`"), value[i + 1])));
    if (escapes) {
      words.back() += value[++i];
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote ? '\0' : c;
    } else if (quote == 0 && has(kWhitespace, c)) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

bool PcRequirement::accepts(std::string_view offered) const {
  if (comparison.empty()) return true;
  const std::strong_ordering order = compare_versions(offered, version);
  if (comparison == "!=") return std::is_neq(order);
  return contains(comparison, std::is_lt(order) ? "<" : std::is_gt(order) ? ">" : "=");
}

std::vector<PcRequirement> parse_requirements(std::string_view value) {
  constexpr std::string_view kComparison = "<>=!";
  std::vector<PcRequirement> requirements;
  for (std::string_view word : tokens(value, " \t,")) {
    while (!word.empty()) {
      const bool is_comparison = has(kComparison, word[0]);
      const std::string_view part = word.substr(
          0, is_comparison ? word.find_first_not_of(kComparison) : word.find_first_of(kComparison));
      word.remove_prefix(part.size());
      PcRequirement* last = requirements.empty() ? nullptr : &requirements.back();
      if (is_comparison) {
        if (last) last->comparison = part;
      } else if (last && !last->comparison.empty() && last->version.empty()) {
        last->version = part;
      } else {
        requirements.push_back({std::string(part)});
      }
    }
  }
  return requirements;
}

}  // namespace ldwhy
