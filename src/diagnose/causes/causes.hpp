#pragma once

#include "diagnose/scene.hpp"

// Each cause answers one or more of four questions, or stays silent. precedence.cpp asks them.
namespace ldwhy {

// Why does the user lack these symbols? The finding lists those that it explains.
Explanation wrong_libc(const Scene& scene, const Wants& wants);
Explanation beyond_musl(const Scene& scene, const Wants& wants);
Explanation python_mismatch(const Scene& scene, const Wants& wants);
Explanation wrong_copy(const Scene& scene, const Wants& wants);
Explanation cxx_abi(const Scene& scene, const Wants& wants);
Explanation c_linkage(const Scene& scene, const Wants& wants);
Explanation missing_rtti(const Scene& scene, const Wants& wants);
Explanation not_exported(const Scene& scene, const Wants& wants);
Explanation not_exported_by_intended_provider(const Scene& scene, const Wants& wants);
Findings objects_left_out(const Scene& scene, const Wants& wants);
Explanation underlinked(const Scene& scene, const Wants& wants);
Findings underlinked_by_chance(const Scene& scene, const Wants& wants);
Explanation underlinked_to_absent_library(const Scene& scene, const Wants& wants);
Explanation compiler_runtime_left_off(const Scene& scene, const Wants& wants);
Explanation runtime_too_old(const Scene& scene, const Wants& wants);
Explanation version_skew_shown(const Scene& scene, const Wants& wants);
Explanation version_skew_inferred(const Scene& scene, const Wants& wants);
Explanation never_defined(const Scene& scene, const Wants& wants);
// For a log, where the name is all that there is.
Explanation missing_rtti_by_name(const Scene& scene, const Wants& wants);
Explanation cxx_abi_by_name(const Scene& scene, const Wants& wants);
Explanation version_skew_by_name(const Scene& scene, const Wants& wants);
Finding unexplained(const Scene& scene, const Wants& wants);

// Why does this library lack the versions that the user needs of it?
Explanation wrong_copy_of_versions(const Scene& scene, const MissingVersions& missing);
Explanation runtime_without_versions(const Scene& scene, const MissingVersions& missing);
Finding version_skew_of_versions(const Scene& scene, const MissingVersions& missing);

// Why did the search for this name find nothing?
Explanation library_of_other_libc(const Scene& scene, const MissingLibrary& missing);
Explanation lost_from_package(const Scene& scene, const MissingLibrary& missing);
Explanation baked_path(const Scene& scene, const MissingLibrary& missing, const Sources& copies);
Finding search_path(const Scene& scene, const MissingLibrary& missing, const Sources& copies);
Explanation library_of_other_python(const Scene& scene, const MissingLibrary& missing);
Explanation other_variant(const Scene& scene, const MissingLibrary& missing);
Finding not_installed(const Scene& scene, const MissingLibrary& missing);

// Why was this file refused? The last four are about ELF alone.
Explanation wrong_architecture(const Scene& scene, const Attempt& file);
Explanation noexec_mount(const Scene& scene, const Attempt& file);
Finding damaged_file(const Scene& scene, const Attempt& file);
Explanation not_loadable(const Scene& scene, const Attempt& file);
Explanation alignment(const Scene& scene, const Attempt& file);
Explanation executable_stack(const Scene& scene, const Attempt& file);
Explanation kernel_too_old(const Scene& scene, const Attempt& file);

// The files that would do where the search does not look: several if nothing tells them apart.
Sources misplaced_copies(const Scene& scene, const MissingLibrary& missing);
// That the user was built against another release of `source`, without evidence yet.
Finding version_skew(const Scene& scene, const Source& source, const Wants& wants);
// Changes a finding about symbols or versions to this cause, where it lies behind that one.
void blame_overwritten_file(const Scene& scene, Finding& finding);
// Completes "the file …": "is for aarch64".
Fact describe_rejection(const Attempt& file);
// For a file that is not as it should be.
Remedy replacement_of(const Inquiry& inquiry, const std::string& path);

// What stops an import although the loader would take the file.
struct PythonEnvironment;
Finding built_for_gil(const Inventory& inventory, const std::string& path, const PythonEnvironment& python);
Finding wrong_python_tag(const Inventory& inventory, const std::string& path, const PythonEnvironment& python,
                         std::string_view wanted_suffix);
// On Windows, for a module that is linked to another release's DLL, and finds it.
Finding wrong_python_dll(const Inventory& inventory, const std::string& path, const PythonEnvironment& python,
                         std::string_view library);
Finding wrong_init_function(const Inventory& inventory, const std::string& path);

}  // namespace ldwhy
