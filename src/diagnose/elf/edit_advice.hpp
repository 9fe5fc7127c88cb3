#pragma once

#include "diagnose/elf/trial/proposal.hpp"

namespace ldwhy {

// The run-path entry by which `user` would find a folder: from $ORIGIN, unless the two have nothing in
// common, or the program is privileged.
std::string run_path_entry_for(const LoadInquiry& inquiry, const LoadedObject& user,
                               const std::string& folder);

// The edit that puts that entry last in the user's run path.
Edit run_path_edit(const LoadInquiry& inquiry, const LoadedObject& user, std::string_view folder);

// Records that the finding's cure is to make `name` load the file at `path`. An empty path says that the
// choice of file is the user's, so no other cure may make it.
void seek(const LoadInquiry& inquiry, Finding& finding, std::string_view name, const std::string& path,
          bool displaces = false);

// Proposes these edits of one file as the next fix, and as what `ldwhy fix` is to do.
void offer_edits(const LoadInquiry& inquiry, Finding& finding, std::vector<Edit> edits);

Way way_of(const Remedy& remedy, Alteration change);
// These edits, with the advice that does the same in the build.
Way way_of_editing(const LoadInquiry& inquiry, std::vector<Edit> edits, Remedies in_the_build);

// The advice for the build, given the linker flag for the run path. That is empty if none is to be added.
using BuildAdvice = std::function<Remedies(const std::string& flag)>;
enum class RunPathRemark : uint8_t { None, First, Last, Quoting };
BuildAdvice relink_with_run_path(const LoadedObject& user, RunPathRemark remark = RunPathRemark::None);

// The ways to make `user` load what the finding seeks: by these edits; with an RPATH for the RUNPATH that
// they would create; and with paths for dependencies, which brings in nothing else from their folders.
Proposal ways_to_reach(const LoadInquiry& inquiry, const Finding& finding, const LoadedObject& user,
                       const std::vector<Edit>& edits, const BuildAdvice& in_the_build);

// Adding paths to one of the loader's lists, LD_LIBRARY_PATH or LD_PRELOAD, ahead of what it holds.
Way way_of_prepending(const LoadInquiry& inquiry, const std::string& variable, const Strings& paths,
                      const Remedy& advice);

// Proposes LD_LIBRARY_PATH as the next fix, if `copy` lies in the installation of a language.
void offer_toolchain_path(const LoadInquiry& inquiry, Finding& finding, const std::string& copy);

// For a dependency that is written as a path. `copy` is empty if none is at hand.
void offer_finding_by_name(const LoadInquiry& inquiry, Finding& finding, const LoadedObject& user,
                           std::string_view written, const std::string& copy);

}  // namespace ldwhy
