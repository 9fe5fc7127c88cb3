#pragma once

#include "linker/command.hpp"

namespace ldwhy::linking {

// An argument of a compiler driver or a linker, with -Wl and response files taken apart.
struct PassedWord {
  enum class Route : uint8_t {
    Option,  // For the driver, as are the next two.
    Value,   // Of the option before it.
    File,
    Linker,     // Straight to a linker, or through -Wl or -Xlinker.
    LinkerToo,  // In one -Wl with the word before it.
  };
  std::string text;
  Route route = Route::Linker;

  bool is_for_linker() const { return route >= Route::Linker; }
};
using PassedWords = std::vector<PassedWord>;

// How the driver and the linker each read a response file.
struct Readings {
  Reading driver = Reading::AsMeant;
  Reading linker = Reading::AsMeant;
};

// Throws UsageError if a response file cannot be read.
PassedWords take_apart(const FileTree& files, const LinkCommand& command, const Strings& arguments,
                       bool through_driver, Readings readings = {});
Strings put_together(const PassedWords& words, bool through_driver);

// A linker's long option, after one dash or two.
struct LinkerOption {
  explicit LinkerOption(std::string_view word);

  std::string_view name;                  // Empty if the word is no option.
  std::optional<std::string_view> value;  // After `=`.

  // GNU ld accepts any start of a name that is unique: one of `shortest` letters or more.
  bool is(std::string_view whole, size_t shortest = SIZE_MAX) const {
    return name == whole || (name.size() >= shortest && whole.starts_with(name));
  }
};

}  // namespace ldwhy::linking
