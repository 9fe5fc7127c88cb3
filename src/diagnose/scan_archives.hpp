#pragma once

#include <cstdint>
#include <string_view>

namespace ldwhy {

enum class CodeFor : uint8_t { AnySystem, Linux };

// Whether an archive, or one within it, holds a program or library for Linux, a library for another system, a
// package or an image. It is read up to the first. Throws FormatError if some of it cannot be read.
bool holds_native_code(std::string_view name, std::string_view bytes, CodeFor systems = CodeFor::AnySystem);

}  // namespace ldwhy
