#pragma once

#include <functional>

#include "diagnose/elf/trial/proposal.hpp"
#include "diagnose/inquiry.hpp"

namespace ldwhy {

// The run-path entry by which `user` would find a folder: from $ORIGIN, unless the two have nothing in
// common, or the program is privileged.
std::string run_path_entry_for(const Inquiry& inquiry, const LoadedObject& user, const std::string& folder);

// The Python package that holds `library`, unless it is the user's own. A run path into another package
// breaks wherever that is installed elsewhere, and importing it first does the same job.
std::string other_python_package(const Inquiry& inquiry, const LoadedObject& user,
                                 const std::string& library);

// The edit that puts that entry last in the user's run path.
Edit run_path_edit(const Inquiry& inquiry, const LoadedObject& user, std::string_view folder);

// Records that the finding's cure is to make `name` load the file at `path`. An empty path says that the
// choice of file is the user's, so no other cure may make it.
void seek(const Inquiry& inquiry, Finding& finding, std::string_view name, const std::string& path,
          bool displaces = false);

// Proposes these edits of one file as the next fix, and as what `ldwhy fix` is to do.
void offer_edits(const Inquiry& inquiry, Finding& finding, std::vector<Edit> edits);

// These edits, with the advice that does the same in the build.
Way way_of_editing(const Inquiry& inquiry, std::vector<Edit> edits, std::vector<Fix> in_the_build);

// The advice for the build, given the linker flag for the run path. That is empty if none is to be added.
using BuildAdvice = std::function<std::vector<Fix>(const std::string& flag)>;
BuildAdvice relink_with_run_path(const LoadedObject& user, std::string remark = "");

// The ways to make `user` load what the finding seeks: by these edits; with an RPATH for the RUNPATH that
// they would create; and with paths for dependencies, which brings in nothing else from their folders.
Proposal ways_to_reach(const Inquiry& inquiry, const Finding& finding, const LoadedObject& user,
                       const std::vector<Edit>& edits, const BuildAdvice& in_the_build);

// Adding a path to one of the loader's lists, LD_LIBRARY_PATH or LD_PRELOAD, ahead of what it holds.
Way way_of_prepending(const Inquiry& inquiry, const std::string& variable, const std::string& path,
                      std::string advice);

}  // namespace ldwhy
