#pragma once

#include <string_view>

// How a bundle with builds for several systems tells them apart.
namespace ldwhy {

// "FreeBSD" for native/freebsd-x86-64/libx.so. Only of systems with ELF files, and empty for Linux.
std::string_view other_system_named_in(std::string_view path);
// The same by the name of a library that no Linux has.
std::string_view other_system_with(std::string_view library);
bool names_musl(std::string_view path);
// Whether a word of it is the name of any system, machine or C library.
bool names_platform(std::string_view path);

}  // namespace ldwhy
