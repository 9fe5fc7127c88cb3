#pragma once

#include <string_view>

namespace ldwhy {

// Whether an archive, or one within it, holds a program or library for Linux, a library for another system, a
// package or an image. It is read up to the first. Throws FormatError if some of it cannot be read.
bool holds_native_code(std::string_view name, std::string_view bytes);

}  // namespace ldwhy
