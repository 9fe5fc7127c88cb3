#include "report/text_table.hpp"

#include <algorithm>

#include "report/printable.hpp"

namespace ldwhy {

void draw_table(Screen& screen, const Table& table) {
  std::vector<size_t> widths;
  for (const auto& row : table.rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columns_of(printable(row[i])));
  }
  screen.gap();
  for (const auto& row : table.rows) {
    Spans spans;
    for (size_t i = 0; i < row.size(); ++i) {
      if (i > 0) spans.push_back({std::string(widths[i - 1] + 2 - columns_of(printable(row[i - 1])), ' ')});
      spans.push_back({row[i], &row == table.rows.data() ? Ink::Bold : Ink::Plain});
    }
    screen.line(spans);
  }
  screen.gap();
}

}  // namespace ldwhy
