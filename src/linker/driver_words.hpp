#pragma once

#include "linker/link_line.hpp"

// The command line of a compiler driver such as gcc or clang.
namespace ldwhy::linking {

// When compiling and linking are parted, clang finds the options of each unused in the other.
inline constexpr std::string_view kAllowUnusedOptions = "-Wno-unused-command-line-argument";

bool takes_value(std::string_view option);
// `-Xassembler VALUE` becomes `-Wa,VALUE`, and so for -Wp: no driver can take that value for its own option.
Strings in_fewest_words(const std::string& option, const std::string& value);
// Whether it only makes the driver write a file, or says where.
bool names_output(std::string_view option);

struct SourceWord {
  std::string path;
  std::string language;         // From -x; may be "none".
  bool writes_modules = false;  // Fortran does, into the current folder.
};

// A driver's arguments, rewritten so that its answer to -### shows which word each linker argument came from.
// Files are withheld: the driver only passes them on, and a long list would not fit on a command line.
struct DriverQuestion {
  Strings arguments;
  std::vector<SourceWord> sources;
  Strings compile_options;
};

// The arguments are words[first] and those after it.
DriverQuestion question_for_driver(const Strings& words, size_t first);

struct DriverAnswer {
  std::string program;  // The linker, or gcc's collect2. Empty if the command links nothing.
  std::vector<Argument> arguments;
  Strings tool_folders;  // Where collect2 looks for the linker.
};

DriverAnswer read_driver_answer(std::string_view text, const Strings& words);

// Whether these options stop a driver before the link.
bool stops_before_link(const Strings& words);

}  // namespace ldwhy::linking
