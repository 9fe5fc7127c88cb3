#pragma once

#include <string>
#include <string_view>

// The paths of Windows in a log, where a backslash may as well be an escape.
namespace ldwhy {

// Gives the paths of one line forward slashes, and leaves its escapes. A path may go on from the line before.
class PathRespeller {
 public:
  std::string respell(std::string_view line);

 private:
  size_t copy_path(std::string_view line, size_t start, size_t separator, std::string& out);

  size_t open_separator_ = 0;  // Its number of backslashes, if the last line ended inside a path.
};

// The rest is for a plain_text.
bool starts_at_drive(std::string_view text);
bool has_windows_path(std::string_view text);
// The length of the path of a program or a DLL at the start, with its line breaks, or 0. Only one that is
// quoted or absolute may hold spaces.
size_t windows_file_length(std::string_view text, bool is_quoted);
// As it is typed on Windows.
std::string with_backslashes(std::string_view path);

}  // namespace ldwhy
