#include "report/difference.hpp"

#include <span>

#include "report/printable.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Row = std::span<const AlignedPiece>;
using Side = std::string AlignedPiece::*;

constexpr size_t kLargestTable = 1 << 20;
constexpr size_t kLabelColumns = 9;
constexpr size_t kNarrowestRow = 16;
constexpr size_t kMostRowsInFull = 4;

Strings words_of(std::string_view declaration) {
  const std::string text = printable(declaration);
  Strings words;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(words.back().size())) {
    const auto length =
        static_cast<size_t>(std::ranges::find_if_not(rest, is_identifier_char) - rest.begin());
    const size_t punctuation = rest.starts_with("::") || rest.starts_with(", ") ? 2 : 1;
    words.emplace_back(length > 0 ? rest.substr(0, length) : first_columns(rest, punctuation));
  }
  return words;
}

// Follows a longest common subsequence. Where the table would be too large, all counts as different.
void align_words(std::span<const std::string> wanted, std::span<const std::string> offered,
                 std::vector<AlignedPiece>& pieces) {
  const size_t stride = offered.size() + 1;
  const bool fits = (wanted.size() + 1) * stride <= kLargestTable;
  std::vector<uint32_t> table(fits ? (wanted.size() + 1) * stride : 0);
  const auto common = [&](size_t i, size_t j) { return fits ? table[(i * stride) + j] : 0; };
  for (size_t i = fits ? wanted.size() : 0; i-- > 0;) {
    for (size_t j = offered.size(); j-- > 0;) {
      table[(i * stride) + j] =
          wanted[i] == offered[j] ? common(i + 1, j + 1) + 1 : std::max(common(i + 1, j), common(i, j + 1));
    }
  }
  for (size_t i = 0, j = 0; i < wanted.size() || j < offered.size();) {
    const bool has_both = i < wanted.size() && j < offered.size();
    if (has_both && (wanted[i] == offered[j] || common(i + 1, j + 1) == common(i, j))) {
      pieces.push_back({wanted[i++], offered[j++]});
    } else if (i < wanted.size() && common(i + 1, j) == common(i, j)) {
      pieces.push_back({wanted[i++], ""});
    } else {
      pieces.push_back({"", offered[j++]});
    }
  }
}

std::vector<AlignedPiece> cut_to_width(const std::vector<AlignedPiece>& pieces, size_t width) {
  std::vector<AlignedPiece> cut;
  for (const AlignedPiece& piece : pieces) {
    std::string_view wanted = piece.wanted;
    std::string_view offered = piece.offered;
    while (!wanted.empty() || !offered.empty()) {
      cut.push_back({std::string(first_columns(wanted, width)), std::string(first_columns(offered, width))});
      wanted.remove_prefix(cut.back().wanted.size());
      offered.remove_prefix(cut.back().offered.size());
    }
  }
  return cut;
}

// As many pieces as fit, ending with a whole parameter where that does not waste half the row.
Row first_row(Row pieces, size_t width) {
  size_t wanted = 0;
  size_t offered = 0;
  size_t after_comma = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    wanted += columns_of(pieces[i].wanted);
    offered += columns_of(pieces[i].offered);
    const size_t used = std::max(wanted, offered);
    if (used > width && i > 0) return pieces.first(after_comma > 0 ? after_comma : i);
    if (used > width / 2 && (pieces[i].wanted == ", " || pieces[i].offered == ", ")) after_comma = i + 1;
  }
  return pieces;
}

void draw_side(Screen& screen, const std::string& label, Row row, Side side) {
  const Ink mark = side == &AlignedPiece::wanted ? Ink::Red : Ink::Green;
  Spans spans{{label, Ink::Faint}};
  std::string carets(columns_of(label), ' ');
  for (const AlignedPiece& piece : row) {
    spans.push_back({piece.*side, piece.differs() ? mark : Ink::Plain});
    carets.append(columns_of(piece.*side), piece.differs() ? '^' : ' ');
  }
  screen.line(spans);
  const size_t last = carets.rfind('^');
  if (!screen.terminal().color && last != std::string::npos) screen.line({{carets.substr(0, last + 1)}});
}

}  // namespace

std::vector<AlignedPiece> align(const NearMiss& miss) {
  const Strings wanted = words_of(miss.wanted);
  const Strings offered = words_of(miss.offered);
  const auto [wanted_rest, offered_rest] = std::ranges::mismatch(wanted, offered);
  const auto [wanted_tail, offered_tail] =
      std::mismatch(wanted.rbegin(), std::reverse_iterator(wanted_rest), offered.rbegin(),
                    std::reverse_iterator(offered_rest));
  std::vector<AlignedPiece> pieces;
  const auto add_common = [&](const std::string& word) { pieces.push_back({word, word}); };
  std::for_each(wanted.begin(), wanted_rest, add_common);
  align_words({wanted_rest, wanted_tail.base()}, {offered_rest, offered_tail.base()}, pieces);
  std::for_each(wanted_tail.base(), wanted.end(), add_common);
  return pieces;
}

void draw_near_miss(Screen& screen, const NearMiss& miss, std::string_view indent) {
  const size_t margin = indent.size() + kLabelColumns;
  const size_t columns = screen.terminal().width;
  const size_t width = columns == 0 ? SIZE_MAX : std::max(columns, margin + kNarrowestRow) - margin;
  const std::vector<AlignedPiece> pieces = cut_to_width(align(miss), width);
  std::vector<Row> rows;
  for (Row rest = pieces; !rest.empty(); rest = rest.subspan(rows.back().size())) {
    rows.push_back(first_row(rest, width));
  }

  bool is_skipping = false;
  for (size_t i = 0; i < rows.size(); ++i) {
    const bool is_alike = std::ranges::none_of(rows[i], &AlignedPiece::differs);
    const bool skips = i > 0 && is_alike && rows.size() > kMostRowsInFull;
    if (skips && !is_skipping) screen.line({{format("{}   both: …", indent), Ink::Faint}});
    is_skipping = skips;
    if (skips) continue;
    const std::string_view colon = i == 0 ? ":" : "…";
    draw_side(screen, format("{} wanted{} ", indent, colon), rows[i], &AlignedPiece::wanted);
    draw_side(screen, format("{}offered{} ", indent, colon), rows[i], &AlignedPiece::offered);
  }
}

void draw_near_misses(Screen& screen, const Finding& finding, const std::string& indent) {
  constexpr size_t kMostDrawn = 3;
  const size_t count = finding.near_misses.size();
  const size_t drawn = count > kMostDrawn + 1 ? kMostDrawn : count;
  for (const NearMiss& miss : std::span(finding.near_misses).first(drawn)) {
    screen.gap();
    draw_near_miss(screen, miss, indent);
  }
  if (drawn == count) return;
  screen.gap();
  screen.paragraph({indent}, {{format("and {} more, which --format json lists", count - drawn)}}, {indent});
}

}  // namespace ldwhy
