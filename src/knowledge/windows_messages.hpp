#pragma once

#include <span>
#include <string_view>

#include "knowledge/messages.hpp"

// What Windows, and the programs on it, say of a load that failed.
namespace ldwhy {

// As GetLastError gives them.
enum class WindowsError : uint16_t {
  Unknown = 0,
  AccessDenied = 5,
  ModuleNotFound = 126,
  ProcedureNotFound = 127,
  InvalidOrdinal = 182,
  BadFormat = 193,
  OtherMachine = 216,
  Virus = 225,
  BadSignature = 577,
  InitFailed = 1114,
  GroupPolicy = 1260,
  PagingFile = 1455,
  ApplicationControl = 4551,
  SideBySide = 14001,
};

struct WindowsErrorWords {
  WindowsError error;
  std::string_view sentences;    // A telling part of it in each language, divided by `|`.
  std::string_view statuses{};   // With which a program ends when its own imports fail so.
  bool is_only_of_loads = true;  // Otherwise it counts only beside a message about a load.
};
std::span<const WindowsErrorWords> windows_errors();

// Besides the fields of any shape, these have:
//   %F %f  the path of a Windows file, as the object or the library
//   %m     a name that Visual C++ may have decorated
std::span<const Shape> windows_shapes();

// The DLL that public reports most often show to be missing when this file or module does not load.
std::string_view usual_missing_dll(std::string_view name);

}  // namespace ldwhy
