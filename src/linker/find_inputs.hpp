#pragma once

#include "linker/trace.hpp"

namespace ldwhy::linking {

// Finds each input of the line, and unfolds linker scripts. Throws UsageError for an unreadable version
// script.
void find_inputs(const InputFiles& cache, LinkTrace& trace);

// The file that -lNAME stands for in this link, or nothing.
std::optional<std::string> find_library(const InputFiles& cache, const LinkTrace& trace,
                                        std::string_view name, bool static_only);

// Where GNU ld looks for a library that `user` needs, given the folders of ld.so.conf.
std::optional<std::string> find_dependency(const InputFiles& cache, const LinkTrace& trace, const Input& user,
                                           std::string_view name, const Strings& loader_folders);

}  // namespace ldwhy::linking
