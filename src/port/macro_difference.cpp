#include "port/macro_difference.hpp"

#include <set>

#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr int kLongestAliasChain = 8;

// Follows a macro that only names another.
std::string value_of(const std::string& name, const Unit& unit) {
  std::optional<Macro> macro = unit.macro(name);
  if (!macro) return "undefined";
  for (int step = 0; step < kLongestAliasChain && macro->body.size() == 1 && unit.macro(macro->body[0]);
       ++step) {
    macro = unit.macro(macro->body[0]);
  }
  return macro->body.empty() ? "defined" : join(macro->body, " ");
}

class Comparison {
 public:
  Comparison(const Unit& target, const Unit& host) : target_(target), host_(host) {}

  void consider(std::string_view name) {
    const std::optional<Macro> macro = target_.macro(name);
    // What `assert` or `CHECK` expands to is not what the line is about.
    if ((macro && macro->takes_arguments) || has(found, name, &MacroDifference::name)) return;
    std::set<std::string> seen;
    const std::string origin = origin_of(std::string(name), seen);
    if (!origin.empty())
      found.push_back({std::string(name), origin, value_of(origin, host_), value_of(origin, target_)});
  }

  void consider_conditionals(const SourceText& text, unsigned offset) {
    for (const Conditional& conditional : text.conditionals()) {
      if (!conditional.holds(offset)) continue;
      for (const std::string_view name : conditional.names) consider(name);
    }
  }

  std::vector<MacroDifference> found;

 private:
  std::string origin_of(const std::string& name, std::set<std::string>& seen) const {
    if (!seen.insert(name).second) return "";
    const std::optional<Macro> there = target_.macro(name);
    const std::optional<Macro> here = host_.macro(name);
    if (!there && !here) return "";
    if (!there || !here || there->body != here->body)
      return value_of(name, host_) == value_of(name, target_) ? "" : name;
    for (const std::string& word : there->body) {
      if (std::string origin = origin_of(word, seen); !origin.empty()) return origin;
    }
    return "";
  }

  const Unit& target_;
  const Unit& host_;
};

}  // namespace

std::vector<MacroDifference> macros_that_differ(const std::vector<Place>& places, const Unit& target,
                                                const Unit& host) {
  Comparison comparison(target, host);
  for (const Place& place : places) {
    // The standard library is full of switches that explain nothing.
    if (!place.file || contains(place.path(), "/include/c++/")) continue;
    const SourceText& text = target.text(place.file);
    for (const Token& token : text.statement_at(place.offset)) {
      if (token.is_name) comparison.consider(token.text);
    }
    comparison.consider_conditionals(text, place.offset);
  }
  return std::move(comparison.found);
}

std::vector<MacroDifference> macros_that_hide(std::string_view name, const Unit& target, const Unit& host) {
  Comparison comparison(target, host);
  for (const Inclusion& header : target.inclusions()) {
    if (header.path.starts_with("/usr/lib/") || !contains(target.content(header.file), name)) continue;
    const SourceText& text = target.text(header.file);
    for (const Token& token : text.tokens()) {
      if (token.text == name) comparison.consider_conditionals(text, token.offset);
    }
  }
  return std::move(comparison.found);
}

}  // namespace ldwhy::port
