#pragma once

#include "linker/toolchain.hpp"

namespace ldwhy::linking {

// What the linker itself made of a command.
struct RealLink {
  enum class Outcome : uint8_t { Linked, Refused, Unknown };

  Outcome outcome = Outcome::Unknown;
  std::string said{};  // By the driver and the linker; or why the outcome is unknown.
  Strings needed{};
  Strings undefined{};  // What the output needs of other files, without a version.
};

// Links in a temporary folder, and writes nothing outside it. `call` is that of the command, or of one with
// the same programs, sources and output.
RealLink link_in_scratch(const FileTree& files, const Toolchain& toolchain, const LinkCommand& command,
                         const LinkerCall& call, bool forbids_undefined);

}  // namespace ldwhy::linking
