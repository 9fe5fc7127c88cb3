#include "report/screen.hpp"

#include <array>
#include <utility>

#include "report/printable.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// The SGR parameters of each Ink.
constexpr std::array kCodes{"0", "1", "2", "1;31", "1;33", "1;32", "36"};

struct Word {
  Spans spans;
  size_t columns = 0;
};

std::vector<Word> words_of(const Spans& spans) {
  std::vector<Word> words(1);
  for (const Span& span : spans) {
    const std::string text = printable(span.text);
    bool follows_space = false;
    for (const std::string_view piece : split(text, " ")) {
      if (std::exchange(follows_space, true)) words.emplace_back();
      if (!piece.empty()) words.back().spans.push_back({std::string(piece), span.ink});
      words.back().columns += columns_of(piece);
    }
  }
  return words;
}

}  // namespace

void Screen::line(const Spans& spans) {
  if (std::exchange(gap_is_due_, false)) text_ += '\n';
  Ink current = Ink::Plain;
  for (const Span& span : spans) {
    if (span.text.empty()) continue;
    if (terminal_.color && span.ink != current) {
      if (current != Ink::Plain) text_ += "\033[0m";
      if (span.ink != Ink::Plain) text_ += format("\033[{}m", kCodes.at(static_cast<size_t>(span.ink)));
      current = span.ink;
    }
    text_ += printable(span.text);
  }
  text_ += current == Ink::Plain ? "\n" : "\033[0m\n";
}

void Screen::paragraph(const Span& lead, const Spans& spans, const Span& hanging) {
  Spans row{lead};
  size_t used = columns_of(lead.text);
  bool is_first = true;
  for (const Word& word : words_of(spans)) {
    const bool follows_word = !std::exchange(is_first, false);
    if (follows_word && terminal_.width != 0 && used + 1 + word.columns > terminal_.width) {
      line(std::exchange(row, {hanging}));
      used = columns_of(hanging.text);
    } else if (follows_word) {
      row.push_back({" ", row.back().ink});
      ++used;
    }
    append(row, word.spans);
    used += word.columns;
  }
  line(row);
}

}  // namespace ldwhy
