#pragma once

#include <string>
#include <string_view>
#include <vector>

// Inside ldwhy a path has forward slashes, and starts with one if it is absolute. So on Windows C:\a is
// /C:/a, and \\server\share is /UNC:server:share. On Linux the two forms are the same.
namespace ldwhy {

// From a path as this system's users and variables spell it. A path in the inner form stays as it is.
std::string from_native_path(std::string_view path);
std::string to_native_path(std::string_view path);
// As far as it exists, with the case that Windows has stored, and long names for short ones such as PROGRA~1.
std::string as_spelled_on_disk(const std::string& path);

// The folders of a list such as PATH or PYTHONPATH, in the inner form and without the empty ones.
std::vector<std::string> folders_of_path(std::string_view list);

// The file that a shell looks for when `command` is typed: python.exe for python, on Windows.
std::string program_file_name(std::string_view command);

}  // namespace ldwhy
