#pragma once

#include "linker/passed_words.hpp"

namespace ldwhy::linking {

// A command that a build hands to `link --run`, as far as its words tell what it does. No program is asked.
struct Launch {
  enum class Tool : uint8_t { Driver, Linker, Libtool, Nvcc, Unknown };
  enum class Work : uint8_t {
    NoLink,
    Link,
    Untold,  // It seems to link a library, but its words do not say which.
  };

  Strings command;
  Tool tool = Tool::Unknown;
  Work work = Work::NoLink;
  size_t program = 0;   // Where the tool is in the command.
  PassedWords words{};  // Those after it.
  std::string output{};
  bool asks_for_shared = false;
};

Launch read_launch(const FileTree& files, const Strings& command);

// nvcc's arguments, with its files of options unfolded. Throws UsageError if one cannot be read.
Strings nvcc_arguments(const FileTree& files, const Launch& launch);

// What a link that succeeded has made.
struct Products {
  std::string binary;  // Empty if libtool has made only an archive.
  Strings files;       // All that would let a build take the link for done.
};
Products products_of(const FileTree& files, const Launch& launch);

}  // namespace ldwhy::linking
