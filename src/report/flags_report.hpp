#pragma once

#include "commands/flags/embedding_flags.hpp"

namespace ldwhy {

// One line, escaped as pkg-config does it: for a Makefile, or for a shell's `eval`.
std::string render_flags(const std::vector<std::string>& flags);
// The usual report, with the flags and the packages that were read.
std::string render_json(const linking::EmbeddingFlags& result);

}  // namespace ldwhy
