#pragma once

#include <string>
#include <string_view>

namespace ldwhy {

inline bool is_microsoft_name(std::string_view symbol) {
  return symbol.starts_with('?') && symbol.find('@') != std::string_view::npos;
}
inline bool is_mangled(std::string_view symbol) {
  return symbol.starts_with("_Z") || is_microsoft_name(symbol);
}

// Or demangled, as in a linker's message.
inline bool is_cxx(std::string_view symbol) {
  return is_mangled(symbol) || symbol.find_first_of("(: <") != std::string_view::npos;
}
// Whether the name starts as a C++ one and does not demangle, as when a title's limit has cut it.
bool is_cut_short(std::string_view symbol);

// Each returns a name that is not a C++ one unchanged.
std::string demangle(std::string_view symbol);
// The same, but without what only Microsoft's names hold: access, convention, `class` and the return type.
std::string demangle_briefly(std::string_view symbol);
// Without the return type, parameters and qualifiers: `jit::parseSchema`.
std::string demangle_name_only(std::string_view symbol);

}  // namespace ldwhy
