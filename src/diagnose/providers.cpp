#include "diagnose/providers.hpp"

#include "inventory/archives.hpp"
#include "inventory/library_names.hpp"
#include "support/cxx_names.hpp"
#include "support/demangle.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

bool is_meant_for_linking(const Provider& provider) {
  return provider.name().starts_with("lib") && !provider.image->dynamic->soname.empty() &&
         !is_interposer(provider.name());
}

// Other libraries export these only because they have the runtime linked in.
bool belongs_to_cxx_runtime(std::string_view symbol) {
  return symbol.starts_with("__cxa_") || symbol.starts_with("__gxx_") || symbol.starts_with("_Unwind_") ||
         (is_mangled(symbol) && (name_family(symbol) == "std" || name_family(symbol) == "__cxxabiv1"));
}

// Whether linking to the library is the cure, and not a coincidence of names.
bool is_real_definition(const Inquiry& inquiry, const Provider& provider, const OpenSymbol& symbol) {
  const auto definition = definition_in(*provider.image, symbol.wanted, inquiry.process.profile());
  if (!definition) return false;
  const bool is_foreign =
      provider.zone != Zone::Own && !provider.loaded && !is_toolchain_runtime(provider.name());
  if (is_foreign && belongs_to_cxx_runtime(symbol.name())) return false;
  if (symbol.wanted.version && !provider.image->dynamic->versions.defines(*symbol.wanted.version))
    return false;
  // Any library that includes a header has weak copies of its templates and inline functions.
  const bool may_be_inline_copy = is_mangled(symbol.name()) && definition->binding != STB_GLOBAL;
  if (!may_be_inline_copy || provider.loaded || is_toolchain_runtime(provider.name())) return true;
  const NamePath path = name_path(symbol.name());
  const auto scope = std::span(path.parts).first(std::min<size_t>(path.scope_depth(), 1));
  return provider.zone == Zone::Own
             ? symbol.name().starts_with("_ZT") ||
                   inquiry.inventory.exports_of(*provider.image).count_within(scope) > 0
             : !scope.empty() && scope[0] != "std" &&
                   inquiry.inventory.exports_of(*provider.image).count_within(scope) > 0;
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
    candidates.push_back(std::move(provider));
  };
  for (const LoadedObject* object : inquiry.process.load_order) {
    if (is_in_scope_of(user, *object)) {
      stems_in_scope.push_back(library_stem(object->path));
      if (object->stage <= user.stage) continue;
    }
    consider({object->path, object->image, object});
  }
  for (const NearbyLibrary& library : inquiry.surroundings().libraries()) {
    const bool defines_any = std::ranges::any_of(symbols, [&](const OpenSymbol& symbol) {
      return definition_in(*library.image, symbol.wanted, inquiry.process.profile()).has_value();
    });
    if (defines_any && !inquiry.process.find_by_image(*library.image))
      consider({*library.path, library.image, nullptr, library.zone});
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
    const auto defined = statically_defined(inquiry.files, path, *user.image, names);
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
  const uint32_t size = provider.image ? provider.image->dynamic->symbols.capacity() : 0;
  return std::tuple(
      provider.zone != Zone::Elsewhere, !provider.image || provider.loaded || is_meant_for_linking(provider),
      provider.symbols.size(), provider.loaded != nullptr, is_toolchain_runtime(provider.name()), hinted,
      provider.name().starts_with("libstdc++"), provider.zone == Zone::Own, ~size);
}

void cover(std::vector<Provider> candidates, OpenSymbols& symbols, std::vector<Provider>& chosen) {
  while (!candidates.empty()) {
    chosen.push_back(*std::ranges::max_element(candidates, {}, plausibility));
    const auto taken = names_of(chosen.back().symbols);
    const auto is_taken = [&](const OpenSymbol& symbol) { return taken.contains(symbol.name()); };
    std::erase_if(symbols, is_taken);
    for (Provider& candidate : candidates) std::erase_if(candidate.symbols, is_taken);
    std::erase_if(candidates, [](const Provider& candidate) { return candidate.symbols.empty(); });
  }
}

}  // namespace

std::string_view Provider::name() const {
  return image && !image->dynamic->soname.empty() ? image->dynamic->soname : base_name(path);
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
