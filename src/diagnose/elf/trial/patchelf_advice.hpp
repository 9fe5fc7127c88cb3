#pragma once

#include "diagnose/inquiry.hpp"

namespace ldwhy {

// The commands that make these edits of one file. A run path can only be set as a whole, so it is the one
// that results from `all_edits`: the commands of several findings then do not undo each other.
std::string patchelf_commands(const Inquiry& inquiry, const std::vector<Edit>& edits,
                              const std::vector<Edit>& all_edits);

// Commands that write into the file, with what it takes to leave its hard links and its mode as they are.
// Empty if they would cost it its capabilities.
std::string sparing_the_file(const Inquiry& inquiry, const std::string& path, std::string commands);

// Adds one run of patchelf that changes no dependency as the next fix, or says why the file cannot take it.
void offer_patchelf(const Inquiry& inquiry, Finding& finding, const std::string& path,
                    std::string_view option, std::string_view value);

}  // namespace ldwhy
