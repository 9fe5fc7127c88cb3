#include "symbols/difference.hpp"

#include "support/text.hpp"
#include "symbols/demangle.hpp"
#include "symbols/microsoft_names.hpp"

namespace ldwhy {
namespace {

using enum Difference;

// Wrapping and demanglers differ in where they put spaces.
std::string without_spaces(std::string_view text) { return replace_all(text, " ", ""); }

std::string abseil_release(const std::string& text) {
  return contains(text, "lts_") ? text.substr(text.find("lts_"), 12) : "";
}

// Libraries that offer one of these types alias it to the standard one once the language has it.
std::string without_language_standard(std::string text) {
  for (size_t at = text.find("absl::lts_"); at != std::string::npos; at = text.find("absl::lts_"))
    text.erase(at + 6, text.find("::", at + 6) - at - 4);
  for (const char* polyfill :
       {"absl::", "std::experimental::fundamentals_v1::", "nonstd::sv_lite::", "nonstd::optional_lite::"}) {
    for (const char* type : {"string_view", "optional<", "variant<", "any"})
      text = replace_all(text, std::string(polyfill) + type, std::string("std::") + type);
  }
  return replace_all(replace_all(text, " noexcept", ""), "char8_t", "char");
}

// The parameters, without the scope of the function's own name.
std::string parameters_of(const std::string& declaration, const std::string& name) {
  return replace_all(declaration.substr(std::min(declaration.find('('), declaration.size())),
                     name.substr(0, name.rfind("::")) + "::", "");
}

size_t similarity(const std::string& one, const std::string& other) {
  const auto prefix = std::ranges::mismatch(one, other).in1 - one.begin();
  const auto suffix =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
  return std::min({static_cast<size_t>(prefix + suffix), one.size(), other.size()}) * 2000 /
         (one.size() + other.size());
}

bool is_method(const NamePath& path) {
  return path.ends_at_name && path.parts.size() > 1 && is_upper(path.parts.end()[-2][0]);
}

// A function outside any namespace may have been meant as a C one.
bool is_plain_function(std::string_view symbol, std::string_view name) {
  // Visual C++ decorates variables too.
  if (is_microsoft_name(symbol))
    return symbol.starts_with('?' + std::string(without_call_decoration(name)) + "@@");
  return !symbol.starts_with("_ZL") && demangle(symbol).starts_with(std::string(name) + '(');
}

}  // namespace

WantedName::WantedName(std::string_view symbol)
    : symbol_(symbol), path_(name_path(symbol)), declaration_(readable(symbol)) {}

std::string_view WantedName::leaf() const {
  return path_.parts.empty() ? without_call_decoration(symbol_) : path_.leaf();
}

Difference WantedName::difference(std::string_view offered) const {
  if (offered == symbol_) return None;
  if (without_call_decoration(offered) == without_call_decoration(symbol_)) return Convention;
  if (!is_cxx(symbol_) && !is_cxx(offered))
    return std::string(symbol_) + '_' == offered || std::string(offered) + '_' == symbol_ ? Underscore
                                                                                          : Unrelated;
  if (!is_cxx(symbol_)) return is_plain_function(offered, symbol_) ? Linkage : Unrelated;
  if (!is_cxx(offered)) return is_plain_function(symbol_, offered) ? Linkage : Unrelated;
  if (is_mangled(declaration_) && !is_microsoft_name(symbol_))
    return offered.starts_with(symbol_) ? Ending : Unrelated;
  const NamePath other = name_path(offered);
  if (other.parts == path_.parts) return difference_of_namesakes(offered);
  if (path_.parts.empty() || other.parts.empty() || path_.parts[0] == "std" || !has_moved_to(offered, other))
    return Unrelated;
  return other.parts[0] == path_.parts[0] ? Namespace : Project;
}

Difference WantedName::difference_of_namesakes(std::string_view offered) const {
  if (!is_mangled(symbol_) && without_spaces(demangle(offered)) == without_spaces(symbol_)) return None;
  const std::string other = readable(offered);
  if (declaration_.starts_with("typeinfo for ") &&
      other == replace_all(declaration_, "typeinfo for ", "vtable for "))
    return Vtable;
  // libstdc++ has its own classes under both ABIs, so a twin there says nothing about the user.
  if (path_.parts.empty() || path_.parts[0] == "std") return Unrelated;
  if (is_mangled(symbol_) && is_microsoft_name(symbol_) != is_microsoft_name(offered))
    return qualified_name(offered) == qualified_name(symbol_) ? Compiler : Unrelated;
  if (without_spaces(other) == without_spaces(declaration_)) {
    // They differ in access, in the return type, or in whether a type is a class or a struct.
    if (is_microsoft_name(offered)) return Signature;
    const auto differ_in = [&](StringAbi abi) {
      return (string_abi_of(symbol_) == abi) != (string_abi_of(offered) == abi);
    };
    if (differ_in(StringAbi::Libcxx)) return StandardLibrary;
    return differ_in(StringAbi::New) ? StringLayout : Unrelated;
  }
  const std::string releases[] = {abseil_release(declaration_), abseil_release(other)};
  if ((releases[0] == releases[1] || has(releases, "")) &&
      without_language_standard(declaration_) == without_language_standard(other))
    return LanguageStandard;
  return qualified_name(offered) == qualified_name(symbol_) ? Signature : Unrelated;
}

// Every class has a size(), so a method that moved must keep its class.
bool WantedName::has_moved_to(std::string_view offered, const NamePath& other) const {
  if (other.ends_at_name != path_.ends_at_name || is_class_table(offered) != is_class_table(symbol_))
    return false;
  if (is_method(path_) && (other.parts.size() < 2 || other.parts.end()[-2] != path_.parts.end()[-2]))
    return false;
  // Demangling is what takes the time, and Microsoft's names start with the innermost part.
  if (is_microsoft_name(offered) && is_microsoft_name(symbol_) &&
      offered.substr(0, offered.find('@')) != symbol_.substr(0, symbol_.find('@')))
    return false;
  const std::string name = qualified_name(symbol_);
  const std::string other_name = qualified_name(offered);
  return name.substr(name.rfind(':') + 1) == other_name.substr(other_name.rfind(':') + 1) &&
         parameters_of(declaration_, name) == parameters_of(readable(offered), other_name);
}

std::string_view WantedName::nearest(std::span<const std::string_view> offered, Difference most,
                                     Difference least) const {
  std::string_view best;
  std::pair<Difference, size_t> best_fit;
  size_t overloads = 0;
  for (const std::string_view name : offered) {
    // Demangling is what takes the time.
    if (most > Namespace && most < Ending && is_cxx(name) && is_cxx(symbol_) &&
        name_path(name).parts != path_.parts)
      continue;
    const Difference found = difference(name);
    if (found < most || found > least) continue;
    overloads += found == Signature;
    if (const std::pair fit(found, similarity(declaration_, readable(name))); fit > best_fit)
      std::tie(best, best_fit) = std::pair(name, fit);
  }
  // An operator has an overload for each of many types, and none stands in for another.
  return overloads > 1 && contains(qualified_name(symbol_), "operator") ? "" : best;
}

std::string declaration_key(std::string_view symbol) {
  const std::string declaration = without_spaces(
      without_language_standard(replace_all(readable(symbol), "typeinfo for ", "vtable for ")));
  const std::string name = is_class_table(symbol) ? "" : qualified_name(symbol);
  // A function template's return type comes first, and may be what differs.
  const size_t start = declaration.find(without_spaces(name.substr(0, name.find(':'))));
  return name + ' ' + declaration.substr(start == std::string::npos ? 0 : start);
}

std::string parameters_key(std::string_view symbol) {
  const NamePath path = name_path(symbol);
  const std::string name = qualified_name(symbol);
  const std::string declaration = readable(symbol);
  return join(
      {std::string(is_method(path) ? path.parts.end()[-2] : ""), is_class_table(symbol) ? "table" : "",
       name.substr(name.rfind(':') + 1), parameters_of(declaration, name), declaration},
      " ");
}

StringAbi string_abi_of(std::string_view symbol) {
  if (is_microsoft_name(symbol)) return StringAbi::Unknown;
  if (contains(symbol, "cxx11")) return StringAbi::New;
  if (contains(symbol, "St3__1") || contains(symbol, "std::__1::")) return StringAbi::Libcxx;
  const std::string text = replace_all(demangle(symbol), "std::string_view", "");
  return contains(text, "std::basic_string<") || contains(text, "std::string") ? StringAbi::Old
                                                                               : StringAbi::Unknown;
}

}  // namespace ldwhy
