#pragma once

#include "commands/packages/open_package.hpp"
#include "diagnose/checker.hpp"
#include "files/unpacker.hpp"

// The libraries that a one-file program of PyInstaller's unpacks. The program itself is judged as any other.
namespace ldwhy {

OpenPackage open_pyinstaller_program(Unpacker& unpacker, const FileTree& disk, const FileTree& system);
// LD_LIBRARY_PATH as such a program sets it, for the folder of its libraries.
std::string path_of_bootloader(const std::string& folder, const Variables& inherited);
// Sets that, if the package is such a program.
void apply_bootloader(const OpenPackage& package, Variables& variables);
// Likewise: the program is the host, and has opened the Python that it carries.
void judge_in_bootloader(const OpenPackage& package, CheckSettings& settings);
// Its user can change nothing in it, and it holds modules that the program may never import.
void adapt_to_pyinstaller(const std::string& program, const std::string& folder, Report& report);

}  // namespace ldwhy
