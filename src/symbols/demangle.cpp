#include "symbols/demangle.hpp"

#define HAVE_DECL_BASENAME 1  // Or libiberty declares a basename that clashes with the C library's.
#include <libiberty/demangle.h>

#include "symbols/microsoft_names.hpp"

namespace ldwhy {
namespace {

// Back-references let a short name expand exponentially.
constexpr size_t kLongestDemangledName = 1 << 18;
struct TooLong {};

void collect(const char* piece, size_t length, void* output) {
  auto& text = *static_cast<std::string*>(output);
  if (text.size() > kLongestDemangledName) throw TooLong();
  text.append(piece, length);
}

std::string run_demangler(std::string_view symbol, int options) {
  std::string mangled(symbol);
  std::string text;
  try {
    return is_mangled(symbol) && cplus_demangle_v3_callback(mangled.c_str(), options, collect, &text)
               ? text
               : mangled;
  } catch (const TooLong&) {
    return mangled;
  }
}

std::string or_symbol(const std::string& text, std::string_view symbol) {
  return text.empty() ? std::string(symbol) : text;
}

std::string without_parameters(std::string text) {
  int depth = 0;
  for (size_t at = text.rfind(')'); at < text.size(); --at) {
    depth += static_cast<int>(text[at] == ')') - static_cast<int>(text[at] == '(');
    // A member of a template may have a function's type in its scope.
    if (depth == 0) return text.find(':', text.rfind(')')) == std::string::npos ? text.substr(0, at) : text;
  }
  return text;
}

}  // namespace

std::string demangle(std::string_view symbol) {
  return is_microsoft_name(symbol) ? or_symbol(microsoft_declaration(symbol), symbol)
                                   : run_demangler(symbol, DMGL_PARAMS | DMGL_ANSI);
}

std::string demangle_briefly(std::string_view symbol) {
  return is_microsoft_name(symbol) ? or_symbol(brief_microsoft_declaration(symbol), symbol)
                                   : demangle(symbol);
}

bool is_cut_short(std::string_view symbol) { return symbol.starts_with("_Z") && demangle(symbol) == symbol; }

std::string demangle_name_only(std::string_view symbol) {
  return is_microsoft_name(symbol) ? without_parameters(demangle_briefly(symbol))
                                   : run_demangler(symbol, DMGL_NO_OPTS);
}

}  // namespace ldwhy
