#include "commands/doctor/redactor.hpp"
#include "commands/doctor/sections.hpp"
#include "report/formats.hpp"
#include "report/printable.hpp"
#include "support/format.hpp"
#include "support/version.hpp"

namespace ldwhy {
namespace {

std::string aligned(std::vector<Row> rows) {
  std::vector<size_t> widths;
  for (Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = redacted(printable(row[i]));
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
  return text;
}

}  // namespace

std::string bug_report(const std::vector<ReportSection>& sections) {
  std::string markdown = format("## ldwhy {} doctor\n\n", kVersion);
  for (const auto& [title, rows, is_folded, text] : sections) {
    if (rows.empty() && text.empty()) continue;
    const std::string block = markdown_code_block(redacted(text + aligned(rows)));
    markdown += is_folded
                    ? format("<details><summary>{}</summary>\n\n{}</details>\n\n", html_escaped(title), block)
                    : format("### {}\n\n{}", title, block);
  }
  return markdown;
}

}  // namespace ldwhy
