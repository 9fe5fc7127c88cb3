#pragma once

#include "diagnose/scene.hpp"

// The one order in which causes are asked. docs/causes.md gives the reasons.
namespace ldwhy {

// Each finding lists the symbols that it explains, and together they list all.
Findings explain_symbols(const Scene& scene, Wants wants);
Finding explain_versions(const Scene& scene, const MissingVersions& missing);
// `copies` are from misplaced_copies.
Finding explain_library(const Scene& scene, const MissingLibrary& missing, const Sources& copies);
// Why a file that is there was not taken. For a log, it may have no binary.
Finding explain_refusal(const Scene& scene, const Attempt& file, bool is_dependency = false);

// Moves the remedies that need no build to the front, or puts `otherwise` there if there is none.
void put_installing_first(Finding& finding, const Remedy& otherwise);
// Names the package of the file that fails, and speaks first to whoever installed that.
void address_reader(const Inquiry& inquiry, Finding& finding, bool is_installed);

}  // namespace ldwhy
