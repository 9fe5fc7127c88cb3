#include "doctor/bug_report.hpp"

#include "report/markdown_report.hpp"
#include "report/markup.hpp"
#include "report/printable.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool is_letter_or_digit(char c) { return is_identifier_char(c) && c != '_'; }
bool is_name_char(char c) {
  return is_identifier_char(c) || c == '-' || c == '.' || static_cast<unsigned char>(c) > 127;
}

// Replaces `part` wherever `fits(before, after)` holds of the characters around it.
template <class Fits>
std::string replace_where(std::string text, std::string_view part, std::string_view with, const Fits& fits) {
  for (size_t at = text.find(part); at != kNowhere; at = text.find(part, at + 1)) {
    if (fits(at == 0 ? ' ' : text[at - 1], text[at + part.size()])) text.replace(at, part.size(), with);
  }
  return text;
}

// Under sudo, or in a shared environment, paths lead into a home folder that is not the user's.
std::string without_other_homes(std::string text) {
  constexpr std::string_view kHomes = "/home/";
  for (size_t at = text.find(kHomes); at != kNowhere; at = text.find(kHomes, at + 1)) {
    const auto name = text.begin() + static_cast<ptrdiff_t>(at + kHomes.size());
    const auto end = std::find_if_not(name, text.end(), is_name_char);
    if (end != name) text.replace(name, end, "USER");
  }
  return text;
}

}  // namespace

BugReport::BugReport(const std::vector<std::string>& homes)
    : markdown_(format("## ldwhy {} doctor\n\n", kVersion)) {
  for (const std::string& home : homes) {
    if (is_absolute(home) && without_trailing_slashes(home).size() > 1)
      add_once(homes_, printable(without_trailing_slashes(home)));
  }
}

std::string BugReport::without_home(std::string_view text) const {
  std::string result(text);
  for (const std::string& home : homes_) {
    result = replace_where(result, home, "~", [](char before, char after) {
      return !is_name_char(before) && !is_name_char(after);
    });
  }
  // The same name turns up in /scratch/NAME, and in a path that was typed from the folder above.
  for (const std::string& home : homes_) {
    if (home == "/root") continue;
    result = replace_where(result, base_name(home), "USER", [](char before, char after) {
      return (before == '/' || after == '/') && !is_letter_or_digit(before) && !is_letter_or_digit(after);
    });
  }
  return without_other_homes(result);
}

void BugReport::add(const ReportSection& section) {
  std::vector<Row> rows = section.rows;
  std::vector<size_t> widths;
  for (Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = without_home(printable(row[i]));
      if (i + 1 < row.size()) widths[i] = std::max(widths[i], columns_of(row[i]));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i + 1 < row.size(); ++i)
      line += row[i] + std::string(widths[i] + 2 - columns_of(row[i]), ' ');
    line += row.back();
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  add_text(section.title, text, section.is_folded);
}

void BugReport::add_text(const std::string& title, std::string_view text, bool is_folded) {
  if (text.empty()) return;
  const std::string block = markdown_code_block(without_home(text));
  markdown_ += is_folded
                   ? format("<details><summary>{}</summary>\n\n{}</details>\n\n", html_escaped(title), block)
                   : format("### {}\n\n{}", title, block);
}

}  // namespace ldwhy
