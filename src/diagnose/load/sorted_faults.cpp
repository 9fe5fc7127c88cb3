#include "diagnose/load/sorted_faults.hpp"

#include "diagnose/elf/faults.hpp"
#include "diagnose/providers.hpp"
#include "knowledge/gpu_names.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/releases.hpp"
#include "knowledge/system_libraries.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

using enum FaultKind;
using Suspects = std::vector<MissingLibrary*>;

bool is_about_symbol(FaultKind kind) {
  return kind == MissingSymbol || kind == SymbolNotInNamedLibrary || kind == SymbolInUnversionedLibrary;
}

MissingLibrary missing_library(const Request& request) {
  const auto is_there = std::ranges::find_if(
      request.rejected, [](const Attempt& attempt) { return attempt.rejection != Rejection::Absent; });
  return {.name = request.name,
          .request = &request,
          .refused = request.fatal_attempt() || is_there == request.rejected.end() ? request.fatal_attempt()
                                                                                   : &*is_there,
          .is_dependency = request.is_dependency(),
          .is_preload = request.kind == Request::Kind::Preload,
          .certainly_unused =
              !has(request.requester->binary->version_needs(), request.name, &VersionNeed::library)};
}

void add_version(SortedFaults& sorted, const Fault& fault) {
  auto entry = std::ranges::find_if(sorted.versions, [&](const auto& known) {
    return known.first->object == fault.object && known.first->other == fault.other;
  });
  if (entry == sorted.versions.end())
    entry = sorted.versions.insert(entry, {&fault, {source_of(*fault.other), {}}});
  if (fault.effect < entry->first->effect) entry->first = &fault;
  entry->second.versions.push_back(fault.stated_version.name);
  std::ranges::sort(entry->second.versions, is_older_version);
}

// A symbol that both data and a lazy call refer to has two faults; the first in the trace is the fatal one.
std::vector<Wants> group_symbols(const Process& process, bool silent) {
  std::vector<Wants> groups;
  std::unordered_map<const LoadedObject*, std::pair<size_t, std::unordered_set<uint32_t>>> seen;
  for (const Fault& fault : process.faults) {
    if (!is_about_symbol(fault.kind) || (fault.effect == Effect::Silent) != silent) continue;
    auto& [group, indexes] =
        seen.try_emplace(fault.object, groups.size(), std::unordered_set<uint32_t>()).first->second;
    if (group == groups.size()) groups.emplace_back();
    if (indexes.insert(fault.symbol_index).second)
      groups[group].push_back({fault.symbol, fault.asked_version, fault.stated_version, &fault});
  }
  return groups;
}

// Moves away the symbols whose version says which fault they follow from.
void file_by_version(const Process& process, Wants& wants, SortedFaults& sorted) {
  std::erase_if(wants, [&](const Want& want) {
    const std::string_view library = want.stated.library;
    if (library.empty()) return false;
    for (auto& [fault, missing] : sorted.libraries) {
      if (missing.name == library) return missing.wants.push_back(want), true;
    }
    for (auto& [fault, missing] : sorted.versions) {
      const bool follows = fault->kind == LibraryWithoutVersions
                               ? want.fault->kind == SymbolInUnversionedLibrary
                               : has(missing.versions, want.stated.name);
      if (follows && fault->object == want.fault->object && fault->other->answers_to(library))
        return missing.wants.push_back(want), true;
    }
    return !process.is_musl() && !process.find_by_name(library);
  });
}

// An installed library that is plainly the home of some symbols shows that they are no missing library's.
bool is_plainly_home(const Provider& provider, size_t open, const Suspects& suspects) {
  const std::string stem = library_stem(provider.name());
  const auto is_akin = [&](const MissingLibrary* missing) {
    const std::string other = library_stem(missing->name);
    return other.starts_with(stem) || stem.starts_with(other) ||
           brings_into_scope(missing->name, provider.name());
  };
  if (!provider.is_shared() || std::ranges::any_of(suspects, is_akin)) return false;
  // Had the user been linked to a library with versions, its reference would have one.
  const bool is_versioned =
      provider.zone == Zone::Searched &&
      !provider.binary->find_export(provider.wants[0].symbol).value_or(Definition()).version.empty();
  const bool leaves_some = provider.wants.size() < open;
  if (is_toolchain_runtime(provider.name())) return is_versioned && leaves_some;
  return is_named_after(provider.wants[0].name(), provider.name()) && (is_versioned || leaves_some);
}

// A library that is taken on trust excuses only the symbols that something ties to it.
bool may_supply(const Process& process, const Absences& absences, const std::string& library,
                const LoadedObject& user, std::string_view symbol) {
  if (!absences.libraries.contains(library)) return true;
  const std::optional<bool> by_name = defines_symbol_by_name(library, symbol);
  if (absences.are_needs_of_host) {
    const auto is_named_home = [&](const Request* request) {
      return request->object && is_named_after(symbol, request->name);
    };
    return &user != process.target || (by_name == true && std::ranges::none_of(user.requests, is_named_home));
  }
  if (by_name == true) return true;
  if (by_name == false || !user.binary->depends_on(library)) return false;
  // Unless it bears the name of the file itself, of its package, or of a library that is there.
  std::vector<std::string_view> owners{user.path, directory_of(user.path)};
  for (const Request* request : user.requests) {
    if (request->object && !is_toolchain_runtime(request->name)) owners.emplace_back(request->name);
  }
  return std::ranges::none_of(owners, [&](std::string_view owner) {
    return is_named_after(symbol, owner) && !are_of_one_product(owner, library);
  });
}

// How much of the symbol's name is in the library's: xcb_icccm_set speaks more for libxcb-icccm than for
// libxcb-util.
size_t likeness(std::string_view symbol, std::string_view library) {
  constexpr size_t kShortestWord = 3;
  const std::string stem = lowercase(library_stem(library));
  const std::string name = lowercase(qualified_name(symbol));
  const auto words = tokens(name, "_:");
  return static_cast<size_t>(std::ranges::count_if(
             words,
             [&](std::string_view word) { return word.size() >= kShortestWord && contains(stem, word); })) +
         2 * size_t{is_named_after(symbol, library)} +
         size_t{defines_symbol_by_name(library, symbol) == true};
}

// Moves away the symbols without a version that a missing library may have supplied.
void file_under_missing_libraries(const LoadInquiry& inquiry, Wants& wants, SortedFaults& sorted,
                                  const Absences& absences) {
  const Wants unversioned = those_where(wants, [](const Want& want) { return want.stated.name.empty(); });
  if (unversioned.empty()) return;
  const LoadedObject& user = *wants[0].fault->object;
  const auto closure = dependency_closure(user);
  Suspects suspects;
  Suspects in_scope;
  for (auto& [fault, missing] : sorted.libraries) {
    const LoadedObject& requester = *missing.request->requester;
    if (fault->effect != Effect::Fatal) continue;
    if (has(closure, &requester) && missing.is_dependency) suspects.push_back(&missing);
    if (missing.request->stage <= user.stage && is_in_scope_of(user, requester)) in_scope.push_back(&missing);
  }
  const bool depends_on_one = !suspects.empty();
  if (!depends_on_one) suspects = in_scope;
  if (suspects.empty()) return;
  const auto is_direct = [&](const MissingLibrary* missing) { return missing->request->requester == &user; };
  std::ranges::stable_partition(suspects, is_direct);

  Providers separate;
  if (!depends_on_one || inquiry.depth == Depth::Full || !absences.libraries.empty())
    separate = find_providers(*scene_under_ld_so(inquiry, user), unversioned);
  std::erase_if(separate, [&](const Provider& provider) {
    return depends_on_one && !is_plainly_home(provider, unversioned.size(), suspects);
  });
  // Beyond so many, only a library that the symbol is named after is compared.
  constexpr size_t kMostCompared = 32;
  std::map<std::string, MissingLibrary*> by_stem;
  for (MissingLibrary* missing : suspects) by_stem.emplace(lowercase(library_stem(missing->name)), missing);
  bool are_all_named = true;
  const NameSet kept = names_of(wants_of(separate));
  std::erase_if(wants, [&](Want want) {
    if (!want.stated.name.empty() || kept.contains(want.name())) return false;
    const auto is_named = [&](const MissingLibrary* missing) {
      return is_named_after(want.name(), missing->name);
    };
    const auto is_possible = [&](const MissingLibrary* missing) {
      if (is_gpu_driver(missing->name) && absences.libraries.contains(missing->name))
        return is_symbol_of_driver(missing->name, want.name());
      return is_named(missing) || may_supply(inquiry.process, absences, missing->name, user, want.name());
    };
    Suspects possible;
    for (auto one = suspects.begin(); one != suspects.end() && possible.size() < kMostCompared; ++one) {
      if (is_possible(*one)) possible.push_back(*one);
    }
    if (const auto namesake = by_stem.find(lowercase(name_family(want.name())));
        namesake != by_stem.end() && is_possible(namesake->second))
      add_once(possible, namesake->second);
    if (possible.empty()) return false;
    const auto fit = [&](const MissingLibrary* missing) {
      return std::pair(likeness(want.name(), missing->name), is_direct(missing));
    };
    MissingLibrary* chosen =
        possible.size() == 1 ? possible[0] : *std::ranges::max_element(possible, {}, fit);
    want.is_in_doubt = std::ranges::any_of(possible, [&](const MissingLibrary* other) {
      return other->name != chosen->name && fit(other) == fit(chosen);
    });
    chosen->wants.push_back(want);
    are_all_named = are_all_named && is_named(chosen);
    return true;
  });
  for (MissingLibrary* missing : suspects) missing->certainly_unused &= are_all_named;
}

// Each import of a Windows file names its library, so nothing has to be guessed.
SortedFaults sort_by_request(const Process& process, const Absences& absences) {
  SortedFaults sorted;
  std::unordered_map<const Request*, size_t> libraries;
  std::unordered_map<const Request*, size_t> groups;
  for (const Fault& fault : process.faults) {
    const Want want{.symbol = fault.symbol, .fault = &fault};
    if (fault.kind == Library) {
      if (absences.libraries.contains(fault.request->name)) continue;
      libraries[fault.request] = sorted.libraries.size();
      sorted.libraries.emplace_back(&fault, missing_library(*fault.request));
    } else if (fault.kind != MissingSymbol) {
      sorted.others.push_back(&fault);
    } else if (fault.other) {
      if (groups.emplace(fault.request, sorted.symbols.size()).second) sorted.symbols.emplace_back();
      sorted.symbols[groups[fault.request]].push_back(want);
    } else if (const auto missing = libraries.find(fault.request); missing != libraries.end()) {
      sorted.libraries[missing->second].second.wants.push_back(want);
    }
  }
  return sorted;
}

}  // namespace

SortedFaults sort_faults(const LoadInquiry& inquiry, const Absences& absences) {
  if (inquiry.process.is_windows()) return sort_by_request(inquiry.process, absences);
  SortedFaults sorted;
  for (const Fault& fault : inquiry.process.faults) {
    if (fault.kind == MissingVersion || fault.kind == LibraryWithoutVersions) {
      add_version(sorted, fault);
    } else if (fault.effect != Effect::Silent && fault.kind == Library) {
      sorted.libraries.emplace_back(&fault, missing_library(*fault.request));
    } else if (fault.effect != Effect::Silent && !is_about_symbol(fault.kind)) {
      sorted.others.push_back(&fault);
    }
  }
  // What a damaged table would have defined is not known.
  const bool has_damage = has(inquiry.process.faults, Damaged, &Fault::kind);
  // A silent one is a host's own, and only shows that a missing library is used.
  for (const bool silent : {false, true}) {
    for (Wants& wants : has_damage ? std::vector<Wants>() : group_symbols(inquiry.process, silent)) {
      std::erase_if(wants, [&](const Want& want) { return absences.supplies(want.name()); });
      file_by_version(inquiry.process, wants, sorted);
      file_under_missing_libraries(inquiry, wants, sorted, absences);
      if (!wants.empty() && !silent) sorted.symbols.push_back(std::move(wants));
    }
  }
  // One name may be missing for several files, and has one fate.
  NameSet maybe_used;
  for (const auto& [fault, missing] : sorted.libraries) {
    if (has_damage || !missing.wants.empty() || !missing.certainly_unused) maybe_used.insert(missing.name);
  }
  for (auto& [fault, missing] : sorted.libraries)
    missing.certainly_unused = !maybe_used.contains(missing.name);
  std::erase_if(sorted.libraries,
                [&](const auto& entry) { return absences.libraries.contains(entry.second.name); });
  return sorted;
}

}  // namespace ldwhy
