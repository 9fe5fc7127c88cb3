#pragma once

#include <string>

namespace ldwhy {

// Whether a tar or zip file holds a program or library for Linux, a library for another system, a package
// or an image. It is read up to the first. Throws FormatError and UsageError.
bool holds_native_code(const std::string& path, bool is_zip);

}  // namespace ldwhy
