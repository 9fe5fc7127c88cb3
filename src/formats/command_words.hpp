#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ldwhy {

// The words of a response file, with the quoting of gcc and ld. A byte-order mark and a backslash at the end
// of a line are read as their writer meant them.
std::vector<std::string> split_response_file(std::string_view text);

// The simple commands of a line of shell that `&&`, `||`, `;`, `|` or line ends join. Nothing is expanded.
std::vector<std::vector<std::string>> split_shell_commands(std::string_view text);

// Whether the text has a byte-order mark or a continued line, which GNU tools take as parts of words.
bool has_editor_marks(std::string_view text);

}  // namespace ldwhy
