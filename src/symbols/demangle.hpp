#pragma once

#include <string>
#include <string_view>

namespace ldwhy {

inline bool is_mangled(std::string_view symbol) { return symbol.starts_with("_Z"); }

// Each returns a name that is not a C++ one unchanged.
std::string demangle(std::string_view symbol);
// Without the return type, parameters and qualifiers: `jit::parseSchema`.
std::string demangle_name_only(std::string_view symbol);

}  // namespace ldwhy
