#pragma once

#include <span>
#include <string>

#include "symbols/cxx_names.hpp"

namespace ldwhy {

// How a name on offer differs from the one that is wanted, from the most to the least.
enum class Difference : uint8_t {
  Unrelated,
  Project,    // The same function or class, in another outermost namespace.
  Namespace,  // In another namespace of the same project.
  Signature,
  Vtable,      // Of the class whose typeinfo is wanted.
  Underscore,  // The one that Fortran adds.
  Convention,  // x86's mark of one, as in _name@8.
  Linkage,     // One is a C name, and the other C++.
  LanguageStandard,
  Compiler,  // One is of Visual C++, and the other of mingw.
  StandardLibrary,
  StringLayout,  // The two ABIs of libstdc++.
  Ending,        // The wanted name is cut short, and this one starts so.
  None,
};

// The one comparison of names. The wanted one may be demangled, as a linker prints it.
class WantedName {
 public:
  explicit WantedName(std::string_view symbol);

  std::string_view symbol() const { return symbol_; }
  // The identifier that any name which is related to it ends with.
  std::string_view leaf() const;
  Difference difference(std::string_view offered) const;
  // Of those that differ by `most` to `least`, the nearest. Empty if there is none.
  std::string_view nearest(std::span<const std::string_view> offered, Difference most,
                           Difference least) const;

 private:
  Difference difference_of_namesakes(std::string_view offered) const;
  bool has_moved_to(std::string_view offered, const NamePath& other) const;

  std::string_view symbol_;
  NamePath path_;
  std::string declaration_;
};

// Keys that sort related names side by side. The first is for names in one scope: it is the same for those
// that differ only in their ABI or language standard. The second is for names that have moved to another.
std::string declaration_key(std::string_view symbol);
std::string parameters_key(std::string_view symbol);

// Which standard library a name, mangled or not, shows that its user was compiled for.
enum class StringAbi : uint8_t { Old, New, Libcxx, Unknown };
StringAbi string_abi_of(std::string_view symbol);

}  // namespace ldwhy
