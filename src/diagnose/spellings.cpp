#include "diagnose/spellings.hpp"

#include "support/format.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

bool uses_libcxx(std::string_view symbol) { return contains(symbol, "St3__1"); }
bool uses_new_strings(std::string_view symbol) {
  return contains(symbol, "7__cxx11") || contains(symbol, "B5cxx11");
}

// Libraries that offer one of these types alias it to the standard one once the language has it.
std::string without_language_standard(std::string_view symbol) {
  std::string text = readable(symbol);
  for (size_t at = text.find("absl::lts_"); at != std::string::npos; at = text.find("absl::lts_")) {
    text.erase(at + 6, text.find("::", at + 6) - at - 4);
  }
  for (const char* polyfill :
       {"absl::", "std::experimental::fundamentals_v1::", "nonstd::sv_lite::", "nonstd::optional_lite::"}) {
    for (const char* type : {"string_view", "optional<", "variant<", "any"}) {
      text = replace_all(text, std::string(polyfill) + type, std::string("std::") + type);
    }
  }
  return replace_all(replace_all(text, " noexcept", ""), "char8_t", "char");
}

enum class Difference : uint8_t { None, StringAbi, StandardLibrary, LanguageStandard };

Difference difference(std::string_view wanted, std::string_view offered) {
  const std::string one = readable(wanted);
  const std::string other = readable(offered);
  if (one == other) {
    if (uses_libcxx(wanted) != uses_libcxx(offered)) return Difference::StandardLibrary;
    return uses_new_strings(wanted) != uses_new_strings(offered) ? Difference::StringAbi : Difference::None;
  }
  const auto abseil_release = [](const std::string& text) {
    return contains(text, "lts_") ? text.substr(text.find("lts_"), 12) : "";
  };
  const bool same_abseil = abseil_release(one) == abseil_release(other) || abseil_release(one).empty() ||
                           abseil_release(other).empty();
  return same_abseil && without_language_standard(wanted) == without_language_standard(offered)
             ? Difference::LanguageStandard
             : Difference::None;
}

bool is_class_table(std::string_view symbol) {
  return symbol.starts_with("_ZTV") || symbol.starts_with("_ZTI") || symbol.starts_with("_ZTT");
}

}  // namespace

bool differ_in_abi(std::string_view wanted, std::string_view offered) {
  // libstdc++ has its own classes under both ABIs, so a twin there says nothing about the user.
  const NamePath path = name_path(wanted);
  return !path.parts.empty() && path.parts[0] != "std" && name_path(offered).parts == path.parts &&
         difference(wanted, offered) != Difference::None;
}

void explain_abi_difference(std::string_view wanted, std::string_view offered, const std::string& user,
                            const std::string& library, Finding& finding) {
  const Difference kind = difference(wanted, offered);
  if (kind == Difference::StringAbi) {
    const int abi = uses_new_strings(wanted);
    finding.message = format("{} and {} use different ABIs for std::string", user, library);
    finding.evidence.push_back(
        format("{} was compiled with _GLIBCXX_USE_CXX11_ABI={}, and {} with _GLIBCXX_USE_CXX11_ABI={}.", user,
               abi, library, 1 - abi));
    finding.fixes = {{format("rebuild {} with -D_GLIBCXX_USE_CXX11_ABI={}", user, 1 - abi)},
                     {format("use a build of {} made with -D_GLIBCXX_USE_CXX11_ABI={}", library, abi)}};
  } else if (kind == Difference::StandardLibrary) {
    const char* theirs = uses_libcxx(offered) ? "libc++" : "libstdc++";
    finding.message = format("{} and {} use different C++ standard libraries", user, library);
    finding.evidence.push_back(format("{} was compiled against {}, and {} against {}.", user,
                                      uses_libcxx(offered) ? "libstdc++" : "libc++", library, theirs));
    finding.fixes = {{format("rebuild {} with -stdlib={}", user, theirs)}};
  } else {
    finding.message = format("{} and {} were compiled for different C++ standards", user, library);
    finding.evidence.emplace_back("The two declarations differ only in what the -std option decides.");
    finding.fixes = {{format("rebuild {} with the -std=c++NN that {} was built with", user, library)}};
  }
}

bool is_plain_function(std::string_view symbol) {
  const NamePath path = name_path(symbol);
  return path.parts.size() == 1 && path.ends_at_name && !symbol.starts_with("_ZL") &&
         demangle(symbol).starts_with(std::string(path.leaf()) + '(');
}

void explain_linkage(std::string_view wanted, std::string_view offered, const std::string& what,
                     const std::string& user, const std::string& library, Finding& finding) {
  if (is_mangled(wanted)) {
    finding.message = format("{} calls {} as C++, but {} defines it as C", user, what, library);
    finding.fixes.push_back({format(
        "declare it extern \"C\", or wrap the #include of its header in extern \"C\" {{ }}, and rebuild {}",
        user)});
  } else if (is_mangled(offered)) {
    finding.message = format("{} calls {} as C, but {} defines it as C++", user, what, library);
    finding.fixes.push_back(
        {format("define it extern \"C\", or compile its source as C, and rebuild {}", library)});
  } else {
    finding.message = format("{} and {} disagree on Fortran's trailing underscore", user, library);
    finding.fixes.push_back({format("call it as {}, or declare it bind(C), and rebuild {}", offered, user)});
  }
}

void add_definition_fixes(const std::string& user, Finding& finding) {
  const auto any = [&](const auto& predicate) {
    return std::ranges::any_of(finding.symbols,
                               [&](const SymbolName& symbol) { return predicate(symbol.name); });
  };
  if (any(is_class_table)) {
    finding.fixes.push_back(
        {"define the class's first virtual function that is not inline, or make it pure: the vtable and "
         "typeinfo are emitted with it"});
  }
  finding.fixes.push_back(
      {format("add the source file that defines it to the build of {}, and link with -Wl,-z,defs", user)});
  if (!any(is_mangled)) {
    finding.fixes.push_back({"if it is a C function declared `inline`, make it `static inline`"});
  } else if (any([](std::string_view name) { return contains(demangle_name_only(name), "<"); })) {
    finding.fixes.push_back({"define the template in its header, or instantiate it explicitly"});
  } else if (any([](std::string_view name) {
               return !is_class_table(name) && !contains(demangle(name), "(");
             })) {
    finding.fixes.push_back({"define the static data member outside its class, or declare it inline"});
  }
}

}  // namespace ldwhy
