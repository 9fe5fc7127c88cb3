#include "formats/pc_file.hpp"

#include <map>

#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Variables that double each other would otherwise grow without bound.
constexpr size_t kLongestValue = 1 << 20;

using Variables = std::map<std::string, std::string, std::less<>>;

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
  for (const std::string_view line : split(unix_text, "\n")) {
    ++number;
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

std::string expand(std::string_view value, const Variables& variables, int line) {
  std::string result;
  for (size_t start = value.find("${"); start != std::string_view::npos; start = value.find("${")) {
    const size_t end = value.find('}', start);
    if (end == std::string_view::npos) break;
    result += value.substr(0, start);
    if (const auto known = variables.find(value.substr(start + 2, end - start - 2));
        known != variables.end()) {
      result += known->second;
    }
    if (result.size() > kLongestValue)
      throw FormatError(format("line {}", line), "expands to more than 1 MiB");
    value.remove_prefix(end + 1);
  }
  return result.append(value);
}

std::string_view unquoted(std::string_view value) {
  const bool quoted = value.size() >= 2 && (value[0] == '"' || value[0] == '\'') && value.back() == value[0];
  return quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

PcFile::PcFile(std::string_view text, std::string_view directory) {
  Variables variables{{"pcfiledir", replace_all(directory, " ", "\\ ")}};
  for (const LogicalLine& line : logical_lines(text)) {
    const std::string_view whole = trim(line.text);
    const size_t separator = whole.find_first_of(":=");
    if (separator == std::string_view::npos) continue;
    const std::string name(trim(whole.substr(0, separator)));
    const std::string_view value = trim(whole.substr(separator + 1));
    if (whole[separator] == '=') {
      variables[name] = expand(unquoted(value), variables, line.number);
    } else {
      fields_.push_back({name, expand(value, variables, line.number), line.number});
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

std::vector<std::string> split_flags(std::string_view value) {
  std::vector<std::string> words(1);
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

std::vector<std::string> required_packages(std::string_view value) {
  constexpr std::string_view kComparison = "<>=!";
  std::vector<std::string> names;
  bool version_follows = false;
  for (const std::string_view word : tokens(value, " \t,")) {
    const std::string_view name = word.substr(0, word.find_first_of(kComparison));
    if (!name.empty() && !version_follows) names.emplace_back(name);
    version_follows = has(kComparison, word.back());
  }
  return names;
}

}  // namespace ldwhy
