#include "commands/explain/symbol_search.hpp"

#include "commands/explain/log_cursor.hpp"
#include "knowledge/library_names.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

using Kind = SymbolMatch::Kind;

bool is_demangled(std::string_view symbol) { return symbol.find_first_of("(: <") != std::string_view::npos; }

// Wrapping and demanglers differ in where they put spaces.
std::string without_spaces(std::string_view text) { return replace_all(text, " ", ""); }

std::string without_string_abi(std::string_view declaration) {
  std::string text = replace_all(without_spaces(declaration), "[abi:cxx11]", "");
  text = replace_all(replace_all(text, "__cxx11::", ""), "__1::", "");
  return replace_all(text, "basic_string<char,std::char_traits<char>,std::allocator<char>>", "string");
}

// What name_path gives for a mangled name, read from a demangled one.
std::vector<std::string_view> path_of_declaration(std::string_view text) {
  text = text.substr(0, std::min(text.find_first_of("(<["), text.find("operator")));
  text.remove_prefix(text.rfind(' ') + 1);
  std::vector<std::string_view> parts = tokens(text, ":");
  std::erase_if(parts, [](std::string_view part) {
    return part == "__cxx11" || part == "__1" || part.starts_with('~');
  });
  if (parts.size() > 1 && parts.back() == parts[parts.size() - 2]) parts.pop_back();
  return parts;
}

class Search {
 public:
  Search(const std::string& symbol, const ThisMachine& here)
      : symbol_(symbol),
        here_(here),
        is_cxx_(is_mangled(symbol) || is_demangled(symbol)),
        is_cut_(is_cut_short(symbol)),
        declaration_(demangle(symbol)),
        path_(is_mangled(symbol) ? name_path(symbol).parts : path_of_declaration(symbol)) {}

  SymbolMatch run() {
    for (const auto look : {&Search::by_name, &Search::by_path}) {
      for (const NearbyLibrary& library : here_.libraries()) {
        if (!is_interposer(*library.path)) unless_damaged([&] { return (this->*look)(library), true; });
      }
      if (best_.kind == Kind::Exact) break;
    }
    return best_;
  }

 private:
  // Many libraries carry a copy of another's code: the one that the name points to is the better answer.
  int merit(const NearbyLibrary& library) const {
    const std::string family = lowercase(is_cxx_ && !path_.empty() ? path_[0] : name_family(symbol_));
    if (is_toolchain_runtime(*library.path)) return link_name(*library.path).starts_with("c++") ? 2 : 3;
    return !family.empty() && lowercase(link_name(*library.path)).starts_with(family) ? 1 : 0;
  }

  void offer(Kind kind, const NearbyLibrary& library, std::string_view name) {
    if (kind == Kind::None || kind < best_.kind) return;
    if (kind == best_.kind && merit(library) <= merit(*best_.library)) return;
    const DynamicInfo& dynamic = *image_of(library).dynamic;
    const auto index = dynamic.find_export(HashedName(name));
    const Version* version = index ? dynamic.versions.of_symbol(*index) : nullptr;
    best_ = {kind, &library, name, version && !version->base ? version->name : ""};
  }

  void by_name(const NearbyLibrary& library) {
    if (exports(image_of(library), symbol_)) offer(Kind::Exact, library, symbol_);
    if (is_cxx_ && path_.size() == 1 && contains(declaration_, "(") && exports(image_of(library), path_[0]))
      offer(Kind::OtherLinkage, library, path_[0]);
  }

  void by_path(const NearbyLibrary& library) {
    const DynamicInfo& dynamic = *image_of(library).dynamic;
    const bool may_hold_start =
        is_cut_ &&
        (path_.empty() ||
         here_.inventory.exports_of(image_of(library)).count_within(std::span(path_).first(1)) > 0);
    if (may_hold_start ||
        (path_.empty() && symbol_.starts_with("operator") && is_toolchain_runtime(*library.path))) {
      dynamic.for_each_export([&](std::string_view name, uint32_t) {
        if (is_cut_ && name.starts_with(symbol_)) offer(Kind::Start, library, name);
        if (!is_cut_ && name.size() < 32 && demangle(name) == symbol_) offer(Kind::Exact, library, name);
      });
    }
    if (path_.empty()) return;
    for (const std::string_view name :
         here_.inventory.exports_of(image_of(library)).with_leaf(path_.back())) {
      if (name_path(name).parts == path_) offer(compare(name), library, name);
    }
  }

  Kind compare(std::string_view name) const {
    if (!is_cxx_) return Kind::OtherLinkage;
    const std::string offered = demangle(name);
    if (without_spaces(offered) == without_spaces(declaration_)) return Kind::Exact;
    if (without_string_abi(offered) == without_string_abi(declaration_)) return Kind::OtherAbi;
    const auto name_of = [](const std::string& text) {
      return without_string_abi(text.substr(0, text.find('(')));
    };
    return !is_cut_ && name_of(offered) == name_of(declaration_) ? Kind::OtherSignature : Kind::None;
  }

  const std::string& symbol_;
  const ThisMachine& here_;
  bool is_cxx_;
  bool is_cut_;
  std::string declaration_;
  std::vector<std::string_view> path_;
  SymbolMatch best_;
};

}  // namespace

SymbolMatch search_symbol(const std::string& symbol, const ThisMachine& here) {
  return Search(symbol, here).run();
}

StringAbi string_abi_of(std::string_view symbol) {
  if (contains(symbol, "cxx11")) return StringAbi::New;
  if (contains(symbol, "St3__1") || contains(symbol, "std::__1::")) return StringAbi::Libcxx;
  const std::string text = demangle(symbol);
  const bool has_string = contains(text, "std::basic_string<") ||
                          contains(replace_all(text, "std::string_view", ""), "std::string");
  return has_string ? StringAbi::Old : StringAbi::Unknown;
}

}  // namespace ldwhy
