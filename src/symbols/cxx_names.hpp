#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ldwhy {

// The identifiers that a mangled name starts with, read without demangling it: {"c10", "Error", "what"}.
struct NamePath {
  std::vector<std::string_view> parts;
  // False if the last part is a class: the name goes on with template arguments, a constructor or an
  // operator, or it is that class's vtable or typeinfo.
  bool ends_at_name = false;

  std::string_view leaf() const { return parts.empty() ? std::string_view() : parts.back(); }
  size_t scope_depth() const { return ends_at_name ? parts.size() - 1 : parts.size(); }
};

// Empty for a C name. The standard library's inline namespaces and ABI tags are left out.
NamePath name_path(std::string_view symbol);

// A vtable, typeinfo or the like.
bool is_class_table(std::string_view symbol);

// The word that names the API a symbol belongs to: its outermost namespace, or the `udev` of udev_new and
// the `cuda` of cudaMalloc. Empty where there is none, or it is a verb that any library might use.
std::string_view name_family(std::string_view symbol);

// A symbol as people write it: `std::string`, and no default template arguments.
std::string readable(std::string_view symbol);
// The same, but with what tells the standard library's ABIs apart: `std::string[abi:cxx11]`.
std::string readable_with_abi(std::string_view symbol);
// The readable name without parameters and template arguments.
std::string qualified_name(std::string_view symbol);

}  // namespace ldwhy
