#pragma once

#include <string>
#include <string_view>

// The versions of wheels and conda packages, and the specifiers that select them.
namespace ldwhy {

// 2.5.1 and cpu, of 2.5.1+cpu.
inline std::string_view public_version(std::string_view version) {
  return version.substr(0, version.find('+'));
}
std::string_view local_version(std::string_view version);
// Its leading numbers, at most `count` of them: 2.5 of 2.5.1.post3.
std::string release_numbers(std::string_view version, size_t count = 3);

// In the order of PEP 440, without regard to a local version.
int compare_versions(std::string_view left, std::string_view right);

// `specifier` is pip's or conda's: `>=1.2,<2`, `~=1.4`, `2.3.*|2.4.*`. What cannot be read rules nothing out.
bool satisfies(std::string_view version, std::string_view specifier);
// The 2.6.0 of ==2.6.0. Empty if it admits more than one release.
std::string_view pinned_version(std::string_view specifier);
// A version as late as any that it admits: 1.999 for <2. Empty if it admits every later one.
std::string newest_admitted(std::string_view specifier);
// The same releases in fewer clauses: of several bounds on one side, the tightest.
std::string simplified(std::string_view specifier);
// The torch of torch>=2.
inline std::string name_in(std::string_view requirement) {
  return std::string(requirement.substr(0, requirement.find_first_of("<>=!~")));
}

}  // namespace ldwhy
