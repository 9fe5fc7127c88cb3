#include "symbols/demangle.hpp"

#define HAVE_DECL_BASENAME 1  // Or libiberty declares a basename that clashes with the C library's.
#include <libiberty/demangle.h>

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

}  // namespace

std::string demangle(std::string_view symbol) { return run_demangler(symbol, DMGL_PARAMS | DMGL_ANSI); }

bool is_cut_short(std::string_view symbol) { return is_mangled(symbol) && demangle(symbol) == symbol; }

std::string demangle_name_only(std::string_view symbol) { return run_demangler(symbol, DMGL_NO_OPTS); }

}  // namespace ldwhy
