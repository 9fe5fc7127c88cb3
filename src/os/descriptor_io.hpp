#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "os/open_file.hpp"

// Reading and writing a pipe, a terminal or a file from where it stands. For the files of os/.
namespace ldwhy {

// Appends what one read gives. False at the end, where errno is 0, and after a failure, which leaves it set.
bool read_more(int descriptor, std::string& text);
// It stops once it has more than `most` bytes.
IoResult<std::string> read_to_end(int descriptor, size_t most = SIZE_MAX);
// Returns the errno, or 0.
int write_all(int descriptor, std::string_view bytes);

}  // namespace ldwhy
