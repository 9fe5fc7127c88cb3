#pragma once

#include "diagnose/inquiry.hpp"

// Each cause answers one or more of five questions, or stays silent. docs/causes.md has the order in which
// they are asked. The caller sets the severity and the loader's own line.
namespace ldwhy {

using Explanation = std::optional<Finding>;

// Why does this object lack these symbols? The finding lists those that it explains.
struct Unresolved {
  const LoadedObject& user;
  OpenSymbols symbols;
};
Explanation wrong_libc_symbols(const Inquiry& inquiry, const Unresolved& open);
Explanation python_symbols(const Inquiry& inquiry, const Unresolved& open);
Explanation wrong_copy_symbols(const Inquiry& inquiry, const Unresolved& open);
Explanation cxx_abi(const Inquiry& inquiry, const Unresolved& open);
Explanation c_linkage(const Inquiry& inquiry, const Unresolved& open);
Explanation missing_rtti(const Inquiry& inquiry, const Unresolved& open);
Explanation not_exported(const Inquiry& inquiry, const Unresolved& open);
Explanation not_exported_by_intended_provider(const Inquiry& inquiry, const Unresolved& open);
Explanation underlinked(const Inquiry& inquiry, const Unresolved& open);
Explanation underlinked_to_absent_library(const Inquiry& inquiry, const Unresolved& open);
Explanation object_file_left_out(const Inquiry& inquiry, const Unresolved& open);
Explanation version_skew_shown(const Inquiry& inquiry, const Unresolved& open);
Explanation version_skew_inferred(const Inquiry& inquiry, const Unresolved& open);
Explanation never_defined(const Inquiry& inquiry, const Unresolved& open);
Finding unexplained_symbols(const Inquiry& inquiry, const Unresolved& open);

// Why does this library lack the versions that this object needs of it?
struct MissingVersions {
  const LoadedObject& user;
  const LoadedObject& library;
  std::vector<const Version*> versions;  // The highest last.
  OpenSymbols symbols;                   // Those that ask for them.
};
Explanation wrong_copy_versions(const Inquiry& inquiry, const MissingVersions& missing);
Explanation runtime_too_old(const Inquiry& inquiry, const MissingVersions& missing);
Finding version_skew_versions(const Inquiry& inquiry, const MissingVersions& missing);

// Changes a finding about symbols or versions to this cause, where it lies behind that one.
void blame_overwritten_file(const Inquiry& inquiry, const LoadedObject& user, Finding& finding);

// Why did the search for this name find nothing?
struct MissingLibrary {
  const Request& request;
  OpenSymbols symbols{};  // Those that are open for want of it.
  bool certainly_unused = false;

  const LoadedObject& user() const { return *request.requester; }
};
// The files that would do where the loader does not look: several if nothing tells them apart.
std::vector<std::string> misplaced_copies(const Inquiry& inquiry, const MissingLibrary& missing);
Finding search_path(const Inquiry& inquiry, const MissingLibrary& missing,
                    const std::vector<std::string>& copies);
Finding baked_path(const Inquiry& inquiry, const MissingLibrary& missing,
                   const std::vector<std::string>& copies);
Explanation wrong_libc_library(const Inquiry& inquiry, const MissingLibrary& missing);
Explanation python_library(const Inquiry& inquiry, const MissingLibrary& missing);
Explanation overlinked(const Inquiry& inquiry, const MissingLibrary& missing);
Explanation other_variant(const Inquiry& inquiry, const MissingLibrary& missing);
Finding not_installed(const Inquiry& inquiry, const MissingLibrary& missing);

// Why was this file refused? The caller sets the object and the chain.
Explanation wrong_architecture(const Inquiry& inquiry, const Attempt& file);
Explanation alignment(const Inquiry& inquiry, const Attempt& file);
Explanation not_loadable(const Inquiry& inquiry, const Attempt& file);
Explanation noexec_mount(const Inquiry& inquiry, const Attempt& file);
Explanation executable_stack(const Inquiry& inquiry, const Attempt& file);
Explanation kernel_too_old(const Inquiry& inquiry, const Attempt& file);
Finding damaged_file(const Inquiry& inquiry, const Attempt& file);

// Faults that have one cause each.
Finding missing_interpreter(const Inquiry& inquiry, const Fault& fault);
Finding program_not_executable(const Inquiry& inquiry, const Fault& fault);
Finding damaged_tables(const Inquiry& inquiry, const Fault& fault);
Finding versions_of_unneeded_library(const Inquiry& inquiry, const Fault& fault);
Finding unsupported_relocations(const Inquiry& inquiry, const Fault& fault);
Finding data_changed_shape(const Inquiry& inquiry, const Fault& fault);
Finding static_tls(const Inquiry& inquiry, const Fault& fault);
Finding cpu_level(const Inquiry& inquiry, const Fault& fault);

// What is wrong with a process that loads? These set their own severity.
void find_duplicate_runtimes(const Inquiry& inquiry, std::vector<Finding>& findings);
void find_link_time_stubs(const Inquiry& inquiry, std::vector<Finding>& findings);
// And under --audit, what is fragile about its target? The process has recorded its bindings.
void audit_unused_dependencies(const Inquiry& inquiry, std::vector<Finding>& findings);
void audit_paths(const Inquiry& inquiry, std::vector<Finding>& findings);
void audit_executable_stack(const Inquiry& inquiry, std::vector<Finding>& findings);
void audit_alignment(const Inquiry& inquiry, std::vector<Finding>& findings);
void audit_interposition(const Inquiry& inquiry, std::vector<Finding>& findings);
void audit_requirements(const Inquiry& inquiry, std::vector<Finding>& findings);

}  // namespace ldwhy
