#pragma once

#include "commands/doctor/sections.hpp"

// Only in ldwhy.exe: the parts of a bug report that describe the Windows that it runs on.
namespace ldwhy {

ReportSection describe_windows();
// The redistributable, and each copy of its libraries that a search can reach.
ReportSection describe_visual_cpp(const TargetSystem& system, const std::optional<PythonEnvironment>& python);
ReportSection describe_search_variables(const TargetSystem& system);

}  // namespace ldwhy
