#pragma once

#include "files/unpacker.hpp"

// The archive that a program of PyInstaller's carries.
namespace ldwhy {

inline constexpr std::string_view kPyInstallerSection = "pydata";

struct PyInstallerLayout {
  bool carries_libraries = true;  // Taken to be so if the archive is damaged.
  std::string_view folder = ".";  // Where they lie otherwise, from the program's own.
  std::string_view python{};      // The name of its libpython.
};

// Nothing for any other file, and for one whose libraries another program carries.
std::optional<PyInstallerLayout> pyinstaller_layout(std::string_view program);
// Its native code and its symlinks. Throws FormatError for damage, and as an Unpacker does.
Members unpack_pyinstaller_program(std::string_view program, Unpacker& unpacker);

}  // namespace ldwhy
