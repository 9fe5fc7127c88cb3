#pragma once

#include <span>
#include <unordered_set>

#include "formats/elf/symbols.hpp"
#include "loader/lookup.hpp"
#include "support/errors.hpp"

// Questions about one file's symbols that serve as evidence. A damaged table simply has no answer.
namespace ldwhy {

// The result of `read`, or an empty one if it meets damage.
template <class Read>
auto unless_damaged(const Read& read) -> decltype(read()) {
  try {
    return read();
  } catch (const FormatError&) {
    return decltype(read())();
  }
}

// The definition that the loader would accept from this file.
std::optional<Symbol> definition_in(const Image& image, const Wanted& wanted, const LoaderProfile& profile);
// Whether it exports the name at all, under any version.
bool exports(const Image& image, std::string_view name);

// The definitions of these names in the file's static symbol table, where hidden ones stay until it is
// stripped.
std::unordered_map<std::string_view, Symbol> internal_definitions(
    const Image& image, const std::unordered_set<std::string_view>& names);

// A file's exports, arranged to find names that are nearly the one wanted.
class ExportIndex {
 public:
  // `with_internal` adds the functions of the static symbol table.
  ExportIndex(const Image& image, bool with_internal);

  // The mangled names whose name_path ends with this identifier.
  std::vector<std::string_view> with_leaf(std::string_view leaf) const;
  // How many strong definitions lie within a class or namespace, or have this prefix. Weak ones are copies of
  // inline functions and templates, which every user of a header has.
  size_t count_within(std::span<const std::string_view> scope) const;

 private:
  void add(std::string_view name, bool strong);

  std::vector<std::pair<size_t, std::string_view>> by_leaf_;  // Sorted by the hash of the leaf.
  std::unordered_map<size_t, size_t> scope_sizes_;
};

}  // namespace ldwhy
