#include "commands/doctor/bug_report.hpp"

#include "report/markdown_report.hpp"
#include "report/markup.hpp"
#include "report/printable.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace ldwhy {

BugReport::BugReport(Redactor redact)
    : redact_(std::move(redact)), markdown_(format("## ldwhy {} doctor\n\n", kVersion)) {}

void BugReport::add(const ReportSection& section) {
  std::vector<Row> rows = section.rows;
  std::vector<size_t> widths;
  for (Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = redact_(printable(row[i]));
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
  const std::string block = markdown_code_block(redact_(text));
  markdown_ += is_folded
                   ? format("<details><summary>{}</summary>\n\n{}</details>\n\n", html_escaped(title), block)
                   : format("### {}\n\n{}", title, block);
}

}  // namespace ldwhy
