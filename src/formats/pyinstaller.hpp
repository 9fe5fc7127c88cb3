#pragma once

#include "files/unpacker.hpp"

// The archive that a program of PyInstaller's carries, and unpacks as it starts.
namespace ldwhy {

inline constexpr std::string_view kPyInstallerSection = "pydata";

// Empty for any other file.
std::string_view pyinstaller_archive_in(std::string_view program);
// Whether it has native code, which that of a program with a folder of its own has not. False if it is
// damaged.
bool holds_pyinstaller_libraries(std::string_view archive);
// Its native code and its symlinks. Throws FormatError for damage, and as an Unpacker does.
Members unpack_pyinstaller_archive(std::string_view archive, Unpacker& unpacker);

}  // namespace ldwhy
