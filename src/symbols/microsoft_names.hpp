#pragma once

#include <string>
#include <string_view>
#include <vector>

// The names that Visual C++ gives to symbols. What is made of one that cannot be read is empty.
namespace ldwhy {

// All that the name encodes: `public: virtual int __cdecl jit::Parser::parse(class jit::Text const&)`.
std::string microsoft_declaration(std::string_view symbol);
// As much as an Itanium name shows: `jit::Parser::parse(jit::Text const&)`.
std::string brief_microsoft_declaration(std::string_view symbol);
// {"jit", "Parser", "parse"}, without demangling. Empty too if a template or an operator is among them.
std::vector<std::string_view> plain_microsoft_path(std::string_view symbol);

// `name` for _name@8, @name@8 and name@@8, which is how x86's calling conventions mark a C function. Any
// other symbol is returned as it is.
std::string_view without_call_decoration(std::string_view symbol);

}  // namespace ldwhy
