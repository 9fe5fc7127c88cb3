#pragma once

#include "loader/process.hpp"

// The loader's decisions in words.
namespace ldwhy {

// "the RUNPATH of libfoo.so", "LD_LIBRARY_PATH".
std::string describe_rule(Rule rule, const LoadedObject* owner);
// Completes "the file …": "is for aarch64".
std::string describe_rejection(const Attempt& attempt);
}  // namespace ldwhy
