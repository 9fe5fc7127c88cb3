#pragma once

#include "findings/finding.hpp"

// What two spellings of one name say about how their files were compiled, at link time and load time alike.
namespace ldwhy {

// Whether they are one C++ declaration under two string ABIs, standard libraries or language standards.
bool differ_in_abi(std::string_view wanted, std::string_view offered);
// Sets the message and the fixes for two such names.
void explain_abi_difference(std::string_view wanted, std::string_view offered, const std::string& user,
                            const std::string& library, Finding& finding);

// A mangled function outside any namespace, which may have been meant as a C one.
bool is_plain_function(std::string_view symbol);
// Sets the message and the fix where one side has a C name and the other a C++ or Fortran one. `what` names
// the symbols.
void explain_linkage(std::string_view wanted, std::string_view offered, const std::string& what,
                     const std::string& user, const std::string& library, Finding& finding);

// The usual reasons why names of these kinds are declared and never defined.
void add_definition_fixes(const std::string& user, Finding& finding);

}  // namespace ldwhy
