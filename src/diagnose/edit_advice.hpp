#pragma once

#include "diagnose/inquiry.hpp"

namespace ldwhy {

// The run-path entry by which `user` would find a folder: from $ORIGIN, unless the two have nothing in
// common.
std::string run_path_entry_for(const Inquiry& inquiry, const LoadedObject& user, const std::string& folder);

// The Python package that holds `library`, unless it is the user's own. A run path into another package
// breaks wherever that is installed elsewhere, and importing it first does the same job.
std::string other_python_package(const Inquiry& inquiry, const LoadedObject& user,
                                 const std::string& library);

// The edit that puts that entry first in the user's run path.
Edit run_path_edit(const Inquiry& inquiry, const LoadedObject& user, std::string_view folder);

// The patchelf commands that make these edits of one file.
std::string edit_command(const Inquiry& inquiry, const std::vector<Edit>& edits);

// Adds them as the last fix so far, and as what `ldwhy fix` is to do.
void offer_edits(const Inquiry& inquiry, Finding& finding, std::vector<Edit> edits,
                 std::string_view condition = "");

// The two ways to give `user` a run-path entry: when it is linked, and afterwards.
void offer_run_path(const Inquiry& inquiry, Finding& finding, const LoadedObject& user,
                    const std::string& entry, const std::optional<std::string_view>& replaced = std::nullopt);

}  // namespace ldwhy
