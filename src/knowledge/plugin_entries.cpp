#include "knowledge/plugin_entries.hpp"

#include <bitset>

#include "support/paths.hpp"

namespace ldwhy {
namespace {

struct Pattern {
  const PluginHost* host;
  std::string_view glob;
  bool is_common;
};

const std::vector<Pattern>& all_patterns() {
  static const std::vector<Pattern> kPatterns = [] {
    std::vector<Pattern> patterns;
    for (const bool is_common : {false, true}) {
      for (const PluginHost& host : kPluginHosts) {
        for (const std::string_view glob : tokens(is_common ? host.common_entry_points : host.entry_points))
          patterns.push_back({&host, glob, is_common});
      }
    }
    return patterns;
  }();
  return kPatterns;
}

// `open` for the function _Z4openi, which is in no namespace. Any other name is returned as it is.
std::string_view plain_name(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const size_t end = std::min(symbol.find_first_not_of(kDigits, 2), symbol.size());
  return symbol.substr(end, static_cast<size_t>(parse_number(symbol.substr(2, end - 2)).value_or(0)));
}

bool uses_api(const Binary& library, const PluginHost& host) {
  const auto globs = tokens(host.api);
  bool uses = false;
  library.for_each_import([&](const Import& symbol) {
    uses = uses || std::ranges::any_of(globs, [&](std::string_view glob) {
             return symbol.name.starts_with(glob[0]) && matches_glob(glob, symbol.name);
           });
  });
  return uses;
}

struct Match {
  const Pattern* pattern;
  std::string_view plain;
  std::string_view symbol;
};

// In the order of the patterns. Every library of a scan comes here, so most names must fail on a comparison.
std::vector<Match> matching_definitions(const Binary& library, std::string_view name, bool are_hidden) {
  const auto& patterns = all_patterns();
  struct Test {
    const Pattern* pattern;
    std::string glob;
    std::string_view start{};
    std::string_view end{};
  };
  std::vector<Test> tests;
  tests.reserve(patterns.size());
  for (const Pattern& pattern : patterns) {
    Test& test = tests.emplace_back(Test{&pattern, replace_all(pattern.glob, "%s", name)});
    const std::string_view glob = test.glob;
    test.start = glob.substr(0, glob.find_first_of("*["));
    test.end = glob.substr(glob.find_last_of("*]") + 1);
  }
  std::bitset<256> first_letters;
  std::bitset<256> last_letters;
  for (const Test& test : tests) {
    (test.start.empty() ? last_letters : first_letters)
        .set(static_cast<uint8_t>(test.start.empty() ? test.glob.back() : test.start[0]));
  }
  std::vector<Match> matches;
  (library.*(are_hidden ? &Binary::for_each_hidden_definition
                        : &Binary::for_each_export))([&](const Definition& symbol) {
    const std::string_view plain = plain_name(symbol.name);
    if (plain.empty() ||
        !(first_letters[static_cast<uint8_t>(plain[0])] || last_letters[static_cast<uint8_t>(plain.back())]))
      return;
    for (const Test& test : tests) {
      if ((test.start.empty() ? plain.back() == test.glob.back() : plain[0] == test.start[0]) &&
          plain.starts_with(test.start) && plain.ends_with(test.end) && matches_glob(test.glob, plain))
        matches.push_back({test.pattern, plain, symbol.name});
    }
  });
  std::ranges::stable_sort(matches, {}, &Match::pattern);
  return matches;
}

}  // namespace

PluginEntry find_plugin_entry(const Binary& library, std::string_view path) {
  const auto exports = [&](std::string_view name) {
    return !name.empty() && library.find_export(HashedName(name)).has_value();
  };
  const std::vector<Match> matches = matching_definitions(library, plugin_name(path), false);
  PluginEntry entry;
  const PluginHost* refused = nullptr;
  for (const auto& [pattern, plain, symbol] : matches) {
    const PluginHost& host = *pattern->host;
    if (&host == refused || (entry.host && entry.host != &host)) continue;
    // The host's own library has the entry points of its built-in modules.
    if (!entry.host && (exports(host.signature) || (pattern->is_common && !uses_api(library, host)))) {
      refused = &host;
      continue;
    }
    if (!entry.host) entry = {&host, std::string(plain), pattern->is_common};
    // Among many functions of one form, only those of the file's name need be entry points.
    const bool is_looked_up = !pattern->is_common || !has(pattern->glob, '*');
    if (plain != symbol && is_looked_up && !exports(plain))
      add_once(entry.mangled, std::pair(std::string(plain), std::string(symbol)));
  }
  for (const PluginHost& host : kPluginHosts) {
    if (!entry.host && !host.places.empty() && matches_any_glob(host.places, path) &&
        !exports(host.signature) && uses_api(library, host))
      entry.host = &host;
  }
  return entry;
}

PluginEntry find_hidden_entry(const Binary& library, std::string_view path) {
  for (const auto& [pattern, plain, symbol] : matching_definitions(library, plugin_name(path), true)) {
    // Any other may belong to a module or a runtime that is built into the library.
    const bool is_of_file =
        contains(pattern->glob, "%s") || !base_name(path).starts_with("lib") || plain.starts_with("Java_");
    if (is_of_file && plain == symbol && !has(plain, '.') &&
        (!pattern->is_common || (!has(pattern->glob, '*') && uses_api(library, *pattern->host))))
      return {pattern->host, std::string(plain)};
  }
  return {};
}

}  // namespace ldwhy
