#include "diagnose/sorted_faults.hpp"

#include <utility>

#include "diagnose/providers.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

bool is_about_symbol(FaultKind kind) {
  return kind == FaultKind::MissingSymbol || kind == FaultKind::SymbolNotInNamedLibrary ||
         kind == FaultKind::SymbolInUnversionedLibrary;
}

bool is_about_version(FaultKind kind) {
  return kind == FaultKind::MissingVersion || kind == FaultKind::LibraryWithoutVersions;
}

void add_version(SortedFaults& sorted, const Fault& fault) {
  auto entry = std::ranges::find_if(sorted.versions, [&](const auto& known) {
    return known.first->object == fault.object && known.first->other == fault.other;
  });
  if (entry == sorted.versions.end()) {
    sorted.versions.emplace_back(&fault, MissingVersions{*fault.object, *fault.other, {}, {}});
    entry = sorted.versions.end() - 1;
  }
  if (fault.effect < entry->first->effect) entry->first = &fault;
  std::vector<const Version*>& versions = entry->second.versions;
  versions.push_back(version_of(fault));
  std::ranges::sort(versions, [](const Version* one, const Version* other) {
    // GLIBCXX and GLIBC say more to people than the CXXABI and the markers that come with them.
    const auto rank = [](const Version* version) {
      return !version->name.starts_with("CXXABI") && !contains(version->name, "_ABI_");
    };
    return rank(one) != rank(other) ? rank(other) : compare_naturally(one->name, other->name) < 0;
  });
}

// A symbol that both data and a lazy call refer to has two faults; the first in the trace is the fatal one.
std::vector<Unresolved> group_symbols(const Process& process, bool silent) {
  std::vector<Unresolved> groups;
  std::unordered_map<const LoadedObject*, std::pair<size_t, std::unordered_set<uint32_t>>> seen;
  for (const Fault& fault : process.faults) {
    if (!is_about_symbol(fault.kind) || (fault.effect == Effect::Silent) != silent) continue;
    const auto [entry, is_new] =
        seen.try_emplace(fault.object, groups.size(), std::unordered_set<uint32_t>());
    if (is_new) groups.push_back({*fault.object, {}});
    if (!entry->second.second.insert(fault.symbol_index).second) continue;
    const DynamicInfo& user = dynamic_of(*fault.object);
    groups[entry->second.first].symbols.push_back(
        {{HashedName(user.symbols.name_at(fault.symbol_index)), user.versions.of_symbol(fault.symbol_index)},
         &fault});
  }
  return groups;
}

// Moves away the symbols whose version says which fault they follow from.
void file_by_version(const Process& process, Unresolved& open, SortedFaults& sorted) {
  std::erase_if(open.symbols, [&](const OpenSymbol& symbol) {
    const Version* version = symbol.wanted.version;
    if (!version || version->file.empty()) return false;
    for (auto& [fault, missing] : sorted.libraries) {
      if (missing.request.name != version->file) continue;
      missing.symbols.push_back(symbol);
      return true;
    }
    for (auto& [fault, missing] : sorted.versions) {
      const bool has_no_versions = fault->kind == FaultKind::LibraryWithoutVersions &&
                                   symbol.fault->kind == FaultKind::SymbolInUnversionedLibrary;
      if (&missing.user != &open.user || !missing.library.answers_to(version->file)) continue;
      if (!has_no_versions &&
          (fault->kind == FaultKind::LibraryWithoutVersions || !has(missing.versions, version)))
        continue;
      missing.symbols.push_back(symbol);
      return true;
    }
    return !process.is_musl() && !process.find_by_name(version->file);
  });
}

// An installed library that is plainly the home of some symbols shows that they are no missing library's.
OpenSymbols plainly_underlinked(const Inquiry& inquiry, const Unresolved& open,
                                const std::vector<MissingLibrary*>& suspects) {
  OpenSymbols plain;
  for (const Provider& provider : find_providers(inquiry, open.user, open.symbols)) {
    const std::string stem = library_stem(provider.name());
    const auto is_akin = [&](const MissingLibrary* missing) {
      const std::string other = library_stem(missing->request.name);
      return other.starts_with(stem) || stem.starts_with(other);
    };
    if (!provider.binary || std::ranges::any_of(suspects, is_akin)) continue;
    // Had the user been linked to a library with versions, its reference would have one.
    const auto index = unless_damaged(
        [&] { return image_of(provider).dynamic->find_export(provider.symbols[0].wanted.name); });
    const bool is_versioned =
        index && image_of(provider).dynamic->versions.of_symbol(*index) && provider.zone == Zone::Loader;
    const bool leaves_some = provider.symbols.size() < open.symbols.size();
    const bool is_named = is_named_after(provider.symbols[0].name(), provider.name());
    if (is_toolchain_runtime(provider.name()) ? is_versioned && leaves_some
                                              : is_named && (is_versioned || leaves_some))
      append(plain, provider.symbols);
  }
  return plain;
}

// A library that is taken on trust excuses only the symbols that something ties to it.
bool may_supply(const Inquiry& inquiry, const Absences& absences, const std::string& library,
                const LoadedObject& user, std::string_view symbol) {
  if (!absences.libraries.contains(library)) return true;
  const std::optional<bool> by_name = defines_symbol_by_name(library, symbol);
  if (absences.are_needs_of_host) {
    const auto is_named_home = [&](const Request* request) {
      return request->object && is_named_after(symbol, request->name);
    };
    return &user != inquiry.process.target ||
           (by_name == true && std::ranges::none_of(user.requests, is_named_home));
  }
  if (by_name == true) return true;
  if (by_name == false || !dynamic_of(user).needs(library)) return false;
  // Unless it bears the name of the file itself, of its package, or of a library that is there.
  std::vector<std::string_view> owners{user.path, directory_of(user.path)};
  for (const Request* request : user.requests) {
    if (request->object && !is_toolchain_runtime(request->name)) owners.emplace_back(request->name);
  }
  return std::ranges::none_of(owners, [&](std::string_view owner) {
    return is_named_after(symbol, owner) && !are_of_one_product(owner, library);
  });
}

// Moves away the symbols without a version that a missing library may have supplied.
void file_under_missing_libraries(const Inquiry& inquiry, Unresolved& open, SortedFaults& sorted,
                                  const Absences& absences) {
  std::vector<MissingLibrary*> suspects;
  bool depends_on_one = false;
  const auto closure = dependency_closure(open.user);
  for (const bool own_dependencies : {true, false}) {
    for (auto& [fault, missing] : sorted.libraries) {
      const bool is_own = has(closure, &missing.user()) && missing.request.kind != Request::Kind::Open &&
                          missing.request.kind != Request::Kind::Preload;
      const bool is_visible =
          missing.request.stage <= open.user.stage && is_in_scope_of(open.user, missing.user());
      if (fault->effect == Effect::Fatal && (own_dependencies ? is_own : is_visible))
        suspects.push_back(&missing);
    }
    if (own_dependencies) depends_on_one = !suspects.empty();
    if (depends_on_one) break;
  }
  const Unresolved unversioned{
      open.user, those_where(open.symbols, [](const OpenSymbol& symbol) { return !symbol.wanted.version; })};
  if (suspects.empty() || unversioned.symbols.empty()) return;

  std::ranges::stable_partition(
      suspects, [&](const MissingLibrary* missing) { return &missing->user() == &open.user; });
  OpenSymbols separate;
  if (!depends_on_one) {
    for (const Provider& provider : find_providers(inquiry, open.user, unversioned.symbols))
      append(separate, provider.symbols);
  } else if (inquiry.depth == Depth::Full || !absences.libraries.empty()) {
    separate = plainly_underlinked(inquiry, unversioned, suspects);
  }
  const auto kept = names_of(separate);
  std::erase_if(open.symbols, [&](const OpenSymbol& symbol) {
    if (symbol.wanted.version || kept.contains(symbol.name())) return false;
    const auto named = std::ranges::find_if(suspects, [&](const MissingLibrary* missing) {
      return is_named_after(symbol.name(), missing->request.name);
    });
    const auto chosen =
        named != suspects.end() ? named : std::ranges::find_if(suspects, [&](const MissingLibrary* missing) {
          return may_supply(inquiry, absences, missing->request.name, open.user, symbol.name());
        });
    if (chosen == suspects.end()) return false;
    (*chosen)->symbols.push_back(symbol);
    if (named == suspects.end()) {
      for (MissingLibrary* missing : suspects) missing->certainly_unused = false;
    }
    return true;
  });
}

bool has_version_need(const Request& request) {
  const auto& versions = dynamic_of(*request.requester).versions.needed();
  return std::ranges::find(versions, request.name, &Version::file) != versions.end();
}

}  // namespace

SortedFaults sort_faults(const Inquiry& inquiry, const Absences& absences) {
  SortedFaults sorted;
  bool has_damage = false;
  for (const Fault& fault : inquiry.process.faults) {
    has_damage = has_damage || fault.kind == FaultKind::Damaged;
    if (is_about_version(fault.kind)) {
      add_version(sorted, fault);
    } else if (fault.effect == Effect::Silent) {
      continue;
    } else if (fault.kind == FaultKind::Library) {
      sorted.libraries.emplace_back(&fault,
                                    MissingLibrary{*fault.request, {}, !has_version_need(*fault.request)});
    } else if (!is_about_symbol(fault.kind)) {
      sorted.others.push_back(&fault);
    }
  }
  // A silent one is a host's own, and only shows that a missing library is used.
  for (const bool silent : {false, true}) {
    if (has_damage) break;  // What a damaged table would have defined is not known.
    for (Unresolved& open : group_symbols(inquiry.process, silent)) {
      if (absences.interpreter)
        std::erase_if(open.symbols, [](const OpenSymbol& symbol) { return is_python_api(symbol.name()); });
      file_by_version(inquiry.process, open, sorted);
      file_under_missing_libraries(inquiry, open, sorted, absences);
      if (!open.symbols.empty() && !silent) sorted.symbols.push_back(std::move(open));
    }
  }
  // One name may be missing for several files, and has one fate.
  for (auto& [fault, missing] : sorted.libraries) {
    for (const auto& [other_fault, other] : sorted.libraries) {
      if (other.request.name == missing.request.name &&
          (has_damage || !other.symbols.empty() || !other.certainly_unused))
        missing.certainly_unused = false;
    }
  }
  const auto libraries = std::exchange(sorted.libraries, {});
  for (const auto& entry : libraries) {
    if (!absences.libraries.contains(entry.second.request.name)) sorted.libraries.push_back(entry);
  }
  return sorted;
}

}  // namespace ldwhy
