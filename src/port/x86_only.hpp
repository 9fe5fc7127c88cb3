#pragma once

#include "port/compilations.hpp"
#include "port/machine.hpp"
#include "port/syntax/unit.hpp"

// Headers, intrinsics and flags that only x86 has.
namespace ldwhy::port {

// Whether the header at `path` is one of x86's, and not a project's own of that name.
bool is_only_for_x86(std::string_view path);
// Whether the diagnostic is in such a header, or about an intrinsic, a register or a processor feature.
bool is_about_x86(const Diagnostic& diagnostic, const Unit& unit);
// The lines outside the system's x86 headers that include one, with its name.
std::vector<std::pair<Place, std::string>> x86_inclusions(const Unit& unit, const Machine& machine);

// One finding for each header, with the uses of its intrinsics; or else one for each line.
Findings describe_x86_errors(const std::vector<const Diagnostic*>& errors, const Unit& unit,
                             const Machine& machine);
Finding describe_x86_flags(const Strings& flags, const Compilation& compilation, const Machine& machine);
Finding describe_native_flags(const Strings& flags, const Compilation& compilation, const Machine& machine);

}  // namespace ldwhy::port
