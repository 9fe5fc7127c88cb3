#pragma once

#include "formats/pe/file.hpp"

// Both throw FormatError, and give nothing for a file without that resource.
namespace ldwhy {

// "14.26.28720.3".
std::string read_file_version(const PeFile& file);
// The one that the loader reads: the first of a program, the second of a library.
std::string_view read_manifest(const PeFile& file);

}  // namespace ldwhy
