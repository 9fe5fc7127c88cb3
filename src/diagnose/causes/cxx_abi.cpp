#include "diagnose/causes/causes.hpp"
#include "diagnose/near_misses.hpp"
#include "diagnose/wording.hpp"
#include "support/cxx_names.hpp"
#include "support/demangle.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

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

void explain(const Offer& offer, const std::string& user, const std::string& library, Finding& finding) {
  const Difference kind = difference(offer.symbol.name(), offer.offered);
  if (kind == Difference::StringAbi) {
    const int wanted = uses_new_strings(offer.symbol.name());
    finding.message = format("{} and {} use different ABIs for std::string", user, library);
    finding.evidence.push_back(
        format("{} was compiled with _GLIBCXX_USE_CXX11_ABI={}, and {} with _GLIBCXX_USE_CXX11_ABI={}.", user,
               wanted, library, 1 - wanted));
    finding.fixes = {{format("rebuild {} with -D_GLIBCXX_USE_CXX11_ABI={}", user, 1 - wanted)},
                     {format("use a build of {} made with -D_GLIBCXX_USE_CXX11_ABI={}", library, wanted)}};
  } else if (kind == Difference::StandardLibrary) {
    const char* theirs = uses_libcxx(offer.offered) ? "libc++" : "libstdc++";
    finding.message = format("{} and {} use different C++ standard libraries", user, library);
    finding.evidence.push_back(format("{} was compiled against {}, and {} against {}.", user,
                                      uses_libcxx(offer.offered) ? "libstdc++" : "libc++", library, theirs));
    finding.fixes = {{format("rebuild {} with -stdlib={}", user, theirs)}};
  } else {
    finding.message = format("{} and {} were compiled for different C++ standards", user, library);
    finding.evidence.emplace_back("The two declarations differ only in what the -std option decides.");
    finding.fixes = {{format("rebuild {} with the -std=c++NN that {} was built with", user, library)}};
  }
}

}  // namespace

Explanation cxx_abi(const Inquiry& inquiry, const Unresolved& open) {
  const OpenSymbols mangled =
      those_where(open.symbols, [](const OpenSymbol& symbol) { return is_mangled(symbol.name()); });
  if (mangled.empty()) return std::nullopt;
  const auto best = best_offers(
      neighbours_of(inquiry, open.user), mangled, [&](const Neighbour& neighbour, const OpenSymbol& symbol) {
        // libstdc++ has its own classes under both ABIs, so a twin there says nothing about the user.
        const NamePath path = name_path(symbol.name());
        if (path.parts.empty() || path.parts[0] == "std") return std::string_view();
        for (const std::string_view offered :
             inquiry.inventory.exports_of(*neighbour.image).with_leaf(path.leaf())) {
          if (name_path(offered).parts == path.parts &&
              difference(symbol.name(), offered) != Difference::None)
            return offered;
        }
        return std::string_view();
      });
  if (!best) return std::nullopt;

  Finding finding = inquiry.finding(Cause::CxxAbi, open.user, "");
  finding.symbols = listed(best->symbols());
  finding.evidence.push_back(format("{} defines {} under another name.", inquiry.describe(best->from.path),
                                    all_of_them(best->offers.size())));
  const bool is_itself = best->from.object == &open.user;
  explain(best->offers[0], name_of(open.user),
          is_itself ? "another of its own parts" : std::string(base_name(best->from.path)), finding);
  add_near_misses(finding, best->offers, readable_with_abi);
  return finding;
}

}  // namespace ldwhy
