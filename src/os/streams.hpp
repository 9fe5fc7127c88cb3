#pragma once

#include <optional>

#include "os/disk.hpp"

namespace ldwhy {

enum class Stream : uint8_t { Input, Output, Error };

// Keeps files and pipes from taking the number of a standard stream that ldwhy was started without. Such a
// stream still cannot be read or written, and a program that inherits it finds it closed.
void reserve_standard_descriptors();

bool is_terminal(Stream stream);
// Of standard output. 0 for a terminal that does not say.
std::optional<size_t> terminal_columns();
// It stops once it has more than `most` bytes.
IoResult<std::string> read_standard_input(size_t most);
// Throws SystemError if standard output does not take it all.
void write_standard_output(std::string_view text);
// There is nowhere left to report a failure of this.
void write_standard_error(const std::string& text);

}  // namespace ldwhy
