#include "diagnose/providers.hpp"

#include "inventory/archives.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/stock_words.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

bool is_meant_for_linking(const Provider& provider) {
  return provider.name().starts_with("lib") && !image_of(provider).dynamic->soname.empty() &&
         !is_interposer(provider.name());
}

// Other libraries export these only because they have the runtime linked in.
bool belongs_to_cxx_runtime(std::string_view symbol) {
  return symbol.starts_with("__cxa_") || symbol.starts_with("__gxx_") || symbol.starts_with("_Unwind_") ||
         (is_mangled(symbol) && (name_family(symbol) == "std" || name_family(symbol) == "__cxxabiv1"));
}

// Whether linking to the library is the cure, and not a coincidence of names.
bool is_real_definition(const Inquiry& inquiry, const Provider& provider, const OpenSymbol& symbol) {
  const auto definition = inquiry.process.would_bind(image_of(provider), *symbol.fault);
  if (!definition) return false;
  const bool is_foreign =
      provider.zone != Zone::Own && !provider.loaded && !is_toolchain_runtime(provider.name());
  if (is_foreign && belongs_to_cxx_runtime(symbol.name())) return false;
  if (symbol.wanted.version && !image_of(provider).dynamic->versions.defines(*symbol.wanted.version))
    return false;
  // Any library that includes a header has weak copies of its templates and inline functions.
  const bool may_be_inline_copy = is_mangled(symbol.name()) && definition->is_weak;
  if (!may_be_inline_copy || provider.loaded || is_toolchain_runtime(provider.name())) return true;
  const NamePath path = name_path(symbol.name());
  const auto scope = std::span(path.parts).first(std::min<size_t>(path.scope_depth(), 1));
  return provider.zone == Zone::Own
             ? symbol.name().starts_with("_ZT") ||
                   inquiry.inventory.exports_of(image_of(provider)).count_within(scope) > 0
             : !scope.empty() && scope[0] != "std" &&
                   inquiry.inventory.exports_of(image_of(provider)).count_within(scope) > 0;
}

std::vector<Provider> shared_candidates(const Inquiry& inquiry, const LoadedObject& user,
                                        const OpenSymbols& symbols) {
  std::vector<Provider> candidates;
  std::vector<std::string> stems_in_scope;
  const auto consider = [&](Provider provider) {
    provider.symbols = those_where(
        symbols, [&](const OpenSymbol& symbol) { return is_real_definition(inquiry, provider, symbol); });
    if (provider.symbols.empty()) return;
    // Another release of a library that is in scope is no library to add.
    if (!provider.loaded && has(stems_in_scope, library_stem(provider.name()))) return;
    if (!provider.loaded && provider.zone != Zone::Own && !is_meant_for_linking(provider)) return;
    provider.is_at_hand =
        inquiry.process.file_found(user, std::string(provider.name())) == inquiry.root(provider.path) ||
        inquiry.files.is_same_file(std::string(directory_of(provider.path)), user.origin);
    candidates.push_back(std::move(provider));
  };
  for (const LoadedObject* object : inquiry.process.load_order) {
    if (is_in_scope_of(user, *object)) {
      stems_in_scope.push_back(library_stem(object->path));
      if (object->stage <= user.stage) continue;
    }
    consider({object->path, object->binary, object});
  }
  for (const NearbyLibrary& library : inquiry.surroundings().libraries()) {
    const bool defines_any = std::ranges::any_of(symbols, [&](const OpenSymbol& symbol) {
      return inquiry.process.would_bind(image_of(library), *symbol.fault).has_value();
    });
    if (defines_any && !inquiry.process.find_by_binary(image_of(library)))
      consider({*library.path, library.binary, nullptr, library.zone});
  }
  return candidates;
}

std::vector<Provider> static_candidates(const Inquiry& inquiry, const LoadedObject& user,
                                        const OpenSymbols& symbols) {
  std::vector<Provider> candidates;
  const NameSet names = names_of(symbols);
  const std::vector<std::string> own = inquiry.surroundings().archives(Zone::Own);
  for (const std::string& path : inquiry.surroundings().archives(Zone::Elsewhere)) {
    // An archive with a shared twin only adds that library's hidden names.
    const bool has_shared_twin = inquiry.files.exists(path.substr(0, path.size() - 1) + "so");
    if ((has_shared_twin && !has(own, path)) || is_interposer(path)) continue;
    const auto defined = statically_defined(inquiry.inventory, path, image_of(user), names);
    const NameSet defined_names(defined.begin(), defined.end());
    Provider provider{.path = path, .zone = has(own, path) ? Zone::Own : Zone::Elsewhere};
    provider.symbols = those_where(symbols, [&](const OpenSymbol& symbol) {
      return !symbol.wanted.version && defined_names.contains(symbol.name());
    });
    const auto is_loaded_shared = [&](const LoadedObject* object) {
      return link_name(object->path) == link_name(path);
    };
    if (!provider.symbols.empty() && std::ranges::none_of(inquiry.visible_to(user), is_loaded_shared))
      candidates.push_back(std::move(provider));
  }
  return candidates;
}

auto plausibility(const Provider& provider) {
  const bool hinted = is_named_after(provider.symbols.front().name(), provider.name());
  const uint32_t size = provider.binary ? image_of(provider).dynamic->symbols.capacity() : 0;
  return std::tuple(
      provider.zone != Zone::Elsewhere, !provider.binary || provider.loaded || is_meant_for_linking(provider),
      provider.symbols.size(), provider.loaded != nullptr, is_toolchain_runtime(provider.name()), hinted,
      provider.name().starts_with("libstdc++"), provider.zone == Zone::Own, provider.is_at_hand, ~size);
}

// A library that merely has another linked into it is no alternative to the one that bears the names.
bool is_alternative(const Provider& other, const Provider& best) {
  if (library_stem(other.name()) == library_stem(best.name())) return true;
  return std::ranges::none_of(best.symbols, [&](const OpenSymbol& symbol) {
    return is_mangled(symbol.name()) || symbol.wanted.version || is_named_after(symbol.name(), best.name());
  });
}

// Whether nobody would give this name to a function of their own.
bool is_distinctive(const Inquiry& inquiry, const Provider& provider, const OpenSymbol& symbol) {
  std::string_view name = symbol.name();
  if (is_mangled(name)) {
    const NamePath path = name_path(name);
    if (path.parts.empty() || path.scope_depth() > 0) return true;
    name = path.leaf();
  }
  if (symbol.wanted.version || is_named_after(name, provider.name()) || name == library_stem(provider.name()))
    return true;
  if (provider.zone == Zone::Own) return !has_only_stock_words(name);
  if (starts_with_stock_word(name)) return false;
  constexpr size_t kFewestOfAFamily = 3;
  const std::array family{name_family(name)};
  return provider.symbols.size() > 1 ||
         (!family[0].empty() &&
          inquiry.inventory.exports_of(image_of(provider)).count_within(family) >= kFewestOfAFamily);
}

void cover(std::vector<Provider> candidates, OpenSymbols& symbols, std::vector<Provider>& chosen) {
  while (!candidates.empty()) {
    chosen.push_back(*std::ranges::max_element(candidates, {}, plausibility));
    Provider& best = chosen.back();
    const auto taken = names_of(best.symbols);
    const auto is_taken = [&](const OpenSymbol& symbol) { return taken.contains(symbol.name()); };
    for (const Provider& other : candidates) {
      if (other.name() != best.name() && other.zone == best.zone && !other.loaded == !best.loaded &&
          those_where(other.symbols, is_taken).size() == taken.size() && is_alternative(other, best))
        best.rival = other.path;
    }
    std::erase_if(symbols, is_taken);
    for (Provider& candidate : candidates) std::erase_if(candidate.symbols, is_taken);
    std::erase_if(candidates, [](const Provider& candidate) { return candidate.symbols.empty(); });
  }
}

}  // namespace

std::string_view Provider::name() const {
  return binary && !binary->own_name().empty() ? binary->own_name() : base_name(path);
}

std::string doubt_about(const Inquiry& inquiry, const Provider& provider) {
  if (!provider.binary || is_toolchain_runtime(provider.name())) return "";
  if (!provider.rival.empty())
    return format("{} defines {} too", inquiry.files.shown(provider.rival),
                  all_of_them(provider.symbols.size()));
  if (std::ranges::any_of(provider.symbols, [&](const OpenSymbol& symbol) {
        return is_distinctive(inquiry, provider, symbol);
      }))
    return "";
  return provider.symbols.size() == 1
             ? format("{} is a name that any code might use", mention(provider.symbols))
             : "these are names that any code might use";
}

bool is_named_after(std::string_view symbol, std::string_view library) {
  const std::string family = lowercase(name_family(symbol));
  const std::string stem = lowercase(library_stem(library));
  return !stem.empty() && (family == stem || family == stem + "lib" || family == "lib" + stem);
}

std::vector<Provider> find_providers(const Inquiry& inquiry, const LoadedObject& user, OpenSymbols symbols) {
  std::vector<Provider> chosen;
  cover(shared_candidates(inquiry, user, symbols), symbols, chosen);
  if (!symbols.empty() && inquiry.traces_archives())
    cover(static_candidates(inquiry, user, symbols), symbols, chosen);
  return chosen;
}

}  // namespace ldwhy
