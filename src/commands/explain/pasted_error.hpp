#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "knowledge/messages.hpp"
#include "knowledge/windows_messages.hpp"
#include "loader/target_system.hpp"

namespace ldwhy {

struct PastedError;

// What a name may be instead, where the log does not show its extent.
struct OtherReading {
  std::string PastedError::* field;
  std::string name;
  bool is_plausible;  // If not, it takes the files here to show it.
};

// One message of a log. A field that the message does not give is empty.
struct PastedError {
  Complaint complaint = Complaint::OtherRefusal;
  std::string program{};
  std::string object{};   // The file that wants something: a library, or for a build a source or object file.
  std::string library{};  // The file that is absent, is refused, or lacks what is wanted.
  std::string symbol{};   // As written: mangled or not, and perhaps cut short. For Python, the module.
  std::string version{};
  std::string detail{};  // The reason, option, header, value or function.
  int source_line = 0;   // In `object`, for a build.
  bool is_of_macos = false;
  bool is_of_windows = false;  // Its paths have forward slashes all the same.
  WindowsError windows_error{};
  std::string host{};              // The package of which the code that raised it needs another release,
  std::string specifier{};         // and which.
  std::string_view plugin_host{};  // Whose words these are, or stand around them,
  std::string plugin{};            // and the file that it says it was opening.
  std::string quotation{};
  std::string lead{};     // Its line, up to the end of the first file name.
  std::string context{};  // The lines before it.
  std::vector<OtherReading> other_readings{};
  GpuSettings machine{};  // For one of CUDA's errors, what the rest of the log says.
};

struct PastedLog {
  std::vector<PastedError> errors;  // Each once, in order.
  bool has_more = false;
};

inline constexpr size_t kLongestLog = size_t{64} << 20;
inline constexpr size_t kMostPastedErrors = 2000;

// Takes any bytes up to kLongestLog, and reads no file.
PastedLog parse_log(std::string_view bytes);

}  // namespace ldwhy
