#pragma once
#include "support/text.hpp"

namespace ldwhy {

// What becomes of a byte-order mark, and of a backslash at the end of a line.
enum class Reading : uint8_t {
  AsMeant,  // Both go.
  Gnu,      // The mark, and the line's end, are parts of words.
  Llvm,     // The mark goes.
};

// The words of a response file, with the quoting of gcc and ld.
Strings split_response_file(std::string_view text, Reading reading = Reading::AsMeant);

// The simple commands of a line of shell that `&&`, `||`, `;`, `|` or line ends join. Nothing is expanded.
std::vector<Strings> split_shell_commands(std::string_view text);

// Whether the text has a byte-order mark or a continued line, which GNU tools take as parts of words.
bool has_editor_marks(std::string_view text);

}  // namespace ldwhy
