#pragma once

#include <functional>
#include <set>
#include <unordered_set>

#include "linker/trace.hpp"

namespace ldwhy::linking {

// The rules that all linkers share for entering a file's symbols. Which files enter is for the caller.
class SymbolResolver {
 public:
  explicit SymbolResolver(LinkTrace& link_trace);

  LinkTrace& trace;
  // Called for each reference that could take a member from an archive.
  std::function<void(SymbolState& symbol)> on_wanted;

  SymbolState& state_of(std::string_view name);
  // Whether an archive that defines it would now give up a member.
  bool is_wanted(const SymbolState& symbol) const;
  // Rises whenever a symbol becomes wanted, which is what makes a linker read a group again.
  size_t demand() const { return demand_; }

  // What -u, the entry point and scripts ask for and define.
  void add_options();
  void add_object(const Input& input, const SymbolState* pulled_for = nullptr);
  // False if it is in the link already, or unusable.
  bool add_member(const Input& archive, const Member& member, const SymbolState* pulled_for);
  void add_whole_archive(const Input& archive);
  // Null if a library of its name is in the link already.
  Unit* add_library(const Input& input);
  Unit* find_library(std::string_view needed_name) const;

 private:
  void add_symbols(Unit& unit);
  void drop_repeated_groups(Unit& unit);
  void define(Unit& unit, const LinkSymbol& symbol, SymbolState& state);
  void refer(const Unit* user, bool weak, SymbolState& state);
  std::string_view unwrapped(std::string_view name);

  size_t demand_ = 0;
  std::unordered_set<std::string_view> signatures_;
  std::set<std::pair<const Input*, const Member*>> taken_;
  std::map<std::string, Unit*, std::less<>> libraries_;
};

}  // namespace ldwhy::linking
