#pragma once

#include <span>
#include <unordered_map>

#include "formats/binary.hpp"
#include "support/text.hpp"
#include "symbols/namesakes.hpp"

// Questions about one file's symbols that serve as evidence. A damaged table simply has no answer.
namespace ldwhy {

// Whether it exports the name at all, under any version.
inline bool exports(const Binary& binary, std::string_view name) {
  return binary.find_export(HashedName(name)).has_value();
}

template <class Test>
bool has_import(const Binary& binary, const Test& test) {
  bool found = false;
  binary.for_each_import([&](const Import& symbol) { found = found || test(symbol); });
  return found;
}

// Whether it refers to any of these names.
inline bool imports_any(const Binary& binary, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return binary.imports(HashedName(name)); });
}

// The hidden definitions of these names.
std::unordered_map<std::string_view, Definition> internal_definitions(const Binary& binary,
                                                                      const NameSet& names);

// A file's exports, arranged to find names that are nearly the one wanted.
class ExportIndex {
 public:
  // `with_internal` adds the functions of the static symbol table.
  ExportIndex(const Binary& binary, bool with_internal);

  // The mangled names whose name_path ends with this identifier.
  std::vector<std::string_view> with_leaf(std::string_view leaf) const;
  bool has_leaf(std::string_view leaf) const { return !entries_with(leaf).empty(); }
  // Enough of those with the name's leaf to find the nearest. See Namesakes.
  std::vector<std::string_view> close_to(const WantedName& name, bool may_have_moved) const;
  // How many strong definitions lie within a class or namespace, or have this prefix. Weak ones are copies of
  // inline functions and templates, which every user of a header has.
  size_t count_within(std::span<const std::string_view> scope) const;
  // A key for each scope in which that count is not zero.
  std::vector<size_t> scopes() const;
  static size_t key_of(std::span<const std::string_view> scope);

 private:
  using Entry = std::pair<size_t, std::string_view>;

  void add(std::string_view name, bool strong);
  std::span<const Entry> entries_with(std::string_view leaf) const;

  std::vector<Entry> by_leaf_;  // Sorted by the hash of the leaf.
  std::unordered_map<size_t, size_t> scope_sizes_;
  std::unique_ptr<Memo<std::unique_ptr<Namesakes>>> namesakes_ =
      std::make_unique<Memo<std::unique_ptr<Namesakes>>>();
};

}  // namespace ldwhy
