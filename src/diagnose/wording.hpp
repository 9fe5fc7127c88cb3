#pragma once

#include "loader/process.hpp"

// The loader's decisions in words.
namespace ldwhy {

// The path that the user can open, and the file's name alone.
std::string path_of(const Process& process, const LoadedObject& object);
std::string name_of(const LoadedObject& object);

// "the RUNPATH of libfoo.so", "LD_LIBRARY_PATH".
std::string describe_rule(Rule rule, const LoadedObject* owner);
// Completes "the file …": "is for aarch64".
std::string describe_rejection(const Attempt& attempt);
// What the real loader prints for this fault, without the program's name. Empty if it crashes in silence.
std::string loader_error(const Process& process, const Fault& fault);

}  // namespace ldwhy
