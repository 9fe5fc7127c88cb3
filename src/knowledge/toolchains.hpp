#pragma once

#include <string_view>

// Libraries that come with a language's compiler or runtime, in a tree that the loader does not search.
namespace ldwhy {

// Lists are parted by spaces, and their items are globs.
struct LanguageToolchain {
  std::string_view name;
  std::string_view libraries;
  std::string_view variables{};  // Each names a home.
  std::string_view program{};    // It lies in the bin folder of a home.
  std::string_view homes{};      // The usual ones, the default first. ~ is the user's folder.
  std::string_view folders{};    // Those of a home that hold the libraries.
  // Only the very build of the compiler that made a file has the library under that name.
  bool is_tied_to_build = false;
  // A program does not need the library if it is built with the one, or without the other.
  std::string_view static_option{};
  std::string_view shared_option{};
  std::string_view debian_package{};
};

// Null for any other library.
const LanguageToolchain* toolchain_with(std::string_view library);

// What rustup calls the compiler that wrote this .comment section: "1.82.0". Empty for a nightly or a
// distribution's build, whose name does not follow from it.
std::string_view rustup_release_in(std::string_view comments);

}  // namespace ldwhy
