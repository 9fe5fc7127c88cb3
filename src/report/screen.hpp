#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ldwhy {

// Where text is going.
struct Terminal {
  bool color = false;
  size_t width = 0;    // 0: lines are never broken.
  bool folds = false;  // Then a report by package gives only errors in full.
};

enum class Ink : uint8_t { Plain, Bold, Faint, Red, Yellow, Green, Cyan };

struct Span {
  std::string text;  // Raw bytes.
  Ink ink = Ink::Plain;
};
using Spans = std::vector<Span>;

// Collects lines for a terminal. All that passes through it is made printable.
class Screen {
 public:
  explicit Screen(const Terminal& terminal) : terminal_(terminal) {}

  void line(const Spans& spans);
  // Broken at spaces only, so that a path or a symbol can still be copied. `lead` opens the first line and
  // `hanging` the others.
  void paragraph(const Span& lead, const Spans& spans, const Span& hanging = {});
  // One empty line before whatever follows, if anything does.
  void gap() { gap_is_due_ = !text_.empty(); }

  const Terminal& terminal() const { return terminal_; }
  const std::string& text() const { return text_; }

 private:
  Terminal terminal_;
  std::string text_;
  bool gap_is_due_ = false;
};

}  // namespace ldwhy
