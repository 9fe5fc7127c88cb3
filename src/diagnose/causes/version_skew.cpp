#include "diagnose/causes/causes.hpp"
#include "diagnose/near_misses.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

Finding report(const Inquiry& inquiry, const LoadedObject& user, const std::string& library_path) {
  const std::string library(base_name(library_path));
  const auto package = inquiry.owner(library_path);
  const auto own_package = inquiry.owner(user.path);
  const std::string release = package ? format("{} {}", package->name, package->version) : "this " + library;
  const bool is_runtime = is_toolchain_runtime(library);
  Finding finding = inquiry.finding(is_runtime ? Cause::RuntimeTooOld : Cause::VersionSkew, user,
                                    format("{} was built against {} of {}", name_of(user),
                                           is_runtime ? "a newer release" : "another release", library));
  // The libraries of one package change together.
  finding.root = package && !is_runtime ? package->manifest : inquiry.root(library_path);
  const std::string_view soname =
      elf_of(inquiry.inventory.system).images.open_named(library_path).dynamic->soname;
  const bool is_impostor = contains(library, ".so.") && contains(soname, ".so.") &&
                           link_name(soname) == link_name(library) &&
                           !(library + '.').starts_with(std::string(soname) + '.');
  if (is_impostor) {
    finding.evidence.push_back(format("{} is really {}, under a name that it is not compatible with.",
                                      inquiry.files.shown(library_path), soname));
    finding.fixes.push_back({format("remove that symlink or copy, and install the real {}", library)});
  }
  if (package && own_package && package->name == own_package->name) {
    finding.fixes.push_back(
        {format("both files belong to {}, so reinstall it", package->name), package->reinstall_command()});
  }
  finding.fixes.push_back(
      {own_package
           ? format("install a build of {} (now {}) that was made for {}, or rebuild it from source here",
                    own_package->name, own_package->version, release)
           : format("rebuild {} against the headers of {}", name_of(user), release)});
  if (is_part_of_c_library(library)) return finding;
  finding.fixes.push_back({format("install and pin the release of {} that {} was built for",
                                  package ? package->name : library, name_of(user))});
  return finding;
}

size_t similarity(const std::string& one, const std::string& other) {
  const auto prefix = std::ranges::mismatch(one, other).in1 - one.begin();
  const auto suffix =
      std::mismatch(one.rbegin(), one.rend(), other.rbegin(), other.rend()).first - one.rbegin();
  const size_t common = std::min({static_cast<size_t>(prefix + suffix), one.size(), other.size()});
  return 1 + common * 2000 / (one.size() + other.size());
}

std::string_view parameters_of(const std::string& declaration) {
  return std::string_view(declaration).substr(std::min(declaration.find('('), declaration.size()));
}

// The same function with another signature or qualifier; failing that, the same one in another namespace.
std::string_view nearest_declaration(const Inquiry& inquiry, const Neighbour& neighbour,
                                     std::string_view symbol) {
  const NamePath path = name_path(symbol);
  if (path.parts.empty() || path.parts[0] == "std") return {};
  const std::vector<std::string_view> namesakes =
      inquiry.inventory.exports_of(image_of(neighbour)).with_leaf(path.leaf());
  if (namesakes.empty()) return {};
  const std::string name = qualified_name(symbol);
  // An operator has an overload for each of many types, and none stands in for another.
  const auto is_overload = [&](std::string_view offered) { return qualified_name(offered) == name; };
  if (contains(name, "operator") && std::ranges::count_if(namesakes, is_overload) > 1) return {};
  const std::string declaration = readable(symbol);
  std::string_view nearest;
  std::pair<bool, size_t> nearest_fit;
  for (const std::string_view offered : namesakes) {
    const NamePath other = name_path(offered);
    const bool same_kind =
        offered.starts_with("_ZT") == symbol.starts_with("_ZT") && other.ends_at_name == path.ends_at_name;
    if (offered == symbol || !same_kind) continue;
    const std::string other_name = qualified_name(offered);
    const std::string other_declaration = readable(offered);
    if (other_declaration == declaration) continue;
    if (other_name != name) {
      const bool same_last_name =
          other_name.substr(other_name.rfind(':') + 1) == name.substr(name.rfind(':') + 1);
      // Every class has a size(), so a function that moved must keep its outer namespace or be in a direct
      // dependency.
      const bool same_project = other.parts[0] == path.parts[0];
      const bool same_class =
          path.parts.size() > 1 && other.parts.size() > 1 && other.parts.end()[-2] == path.parts.end()[-2];
      const bool is_method =
          !path.ends_at_name || (path.parts.size() > 1 && is_upper(path.parts.end()[-2][0]));
      const std::string_view scope_stripped = parameters_of(declaration);
      const bool same_parameters = replace_all(parameters_of(other_declaration),
                                               other_name.substr(0, other_name.rfind("::")) + "::", "") ==
                                   replace_all(scope_stripped, name.substr(0, name.rfind("::")) + "::", "");
      if (!same_last_name || !same_parameters || (path.ends_at_name && is_method && !same_class)) continue;
      if (!neighbour.object || (!same_project && is_toolchain_runtime(neighbour.path))) continue;
    }
    const std::pair fit(other_name == name, similarity(declaration, other_declaration));
    if (fit > nearest_fit) {
      nearest = offered;
      nearest_fit = fit;
    }
  }
  return nearest;
}

Explanation other_declarations(const Inquiry& inquiry, const Unresolved& open) {
  const OpenSymbols mangled =
      those_where(open.symbols, [](const OpenSymbol& symbol) { return is_mangled(symbol.name()); });
  if (mangled.empty()) return std::nullopt;
  std::vector<Neighbour> neighbours = neighbours_of(inquiry, open.user);
  std::erase_if(neighbours, [&](const Neighbour& neighbour) { return neighbour.object == &open.user; });
  const auto best =
      best_offers(neighbours, mangled, [&](const Neighbour& neighbour, const OpenSymbol& symbol) {
        const std::string_view offered = nearest_declaration(inquiry, neighbour, symbol.name());
        const bool is_far = !neighbour.object || !depends_directly(open.user, *neighbour.object);
        return !offered.empty() && is_far && name_path(offered).parts[0] != name_path(symbol.name()).parts[0]
                   ? std::string_view()
                   : offered;
      });
  if (!best) return std::nullopt;
  Finding finding = report(inquiry, open.user, best->from.path);
  finding.symbols = listed(best->symbols());
  finding.evidence.push_back(
      format("{} declares {} differently.", inquiry.describe(best->from.path), mention(best->symbols())));
  if (!best->from.object) finding.confidence = Confidence::Likely;
  add_near_misses(finding, best->offers, readable);
  return finding;
}

// The library that the reference's version names, or that has the name under a version that will not do.
const LoadedObject* versioned_home(const Inquiry& inquiry, const std::vector<const LoadedObject*>& visible,
                                   const OpenSymbol& symbol) {
  if (const Version* version = version_of(*symbol.fault)) return inquiry.process.find_by_name(version->file);
  const auto found = std::ranges::find_if(visible, [&](const LoadedObject* object) {
    return object->stage <= symbol.fault->object->stage && exports(image_of(*object), symbol.name());
  });
  return found == visible.end() ? nullptr : *found;
}

Explanation other_versions(const Inquiry& inquiry, const Unresolved& open) {
  const auto visible = inquiry.visible_to(open.user);
  for (const OpenSymbol& first : open.symbols) {
    const LoadedObject* home = versioned_home(inquiry, visible, first);
    if (!home) continue;
    const OpenSymbols symbols = those_where(open.symbols, [&](const OpenSymbol& symbol) {
      return versioned_home(inquiry, visible, symbol) == home;
    });
    Finding finding = report(inquiry, open.user, home->path);
    finding.symbols = listed(symbols);
    const auto index = unless_damaged([&] { return dynamic_of(*home).find_export(first.wanted.name); });
    const Version* offered = index ? dynamic_of(*home).versions.of_symbol(*index) : nullptr;
    const std::string library = inquiry.describe(home->path);
    if (!offered) {
      finding.evidence.push_back(format("The linker found {} in {}, and {} does not offer {}.",
                                        mention(symbols), name_of(*home), library,
                                        symbols.size() == 1 ? "it" : "them"));
    } else if (version_of(*first.fault)) {
      finding.evidence.push_back(format("{} has {} under version {}, not {}.", library,
                                        readable(first.name()), offered->name,
                                        version_of(*first.fault)->name));
    } else {
      finding.cause = Cause::VersionSkew;
      finding.message =
          format("{} uses {}, which {} has retired", name_of(open.user), mention(symbols), name_of(*home));
      finding.evidence.push_back(format("{} keeps {} only for files that ask for version {}.", library,
                                        readable(first.name()), offered->name));
    }
    return finding;
  }
  return std::nullopt;
}

// A dependency that supplies nothing must have been linked for something.
const LoadedObject* idle_dependency(const Inquiry& inquiry, const LoadedObject& user) {
  for (const Request* request : user.requests) {
    if (request->object && !is_toolchain_runtime(request->name) &&
        !inquiry.process.supplies(*request->object, user))
      return request->object;
  }
  return nullptr;
}

}  // namespace

Explanation version_skew_shown(const Inquiry& inquiry, const Unresolved& open) {
  Explanation finding = other_declarations(inquiry, open);
  return finding ? finding : other_versions(inquiry, open);
}

Explanation version_skew_inferred(const Inquiry& inquiry, const Unresolved& open) {
  const auto visible = inquiry.visible_to(open.user);
  std::vector<Ownership> owners;
  for (const OpenSymbol& symbol : open.symbols)
    owners.push_back(find_owner(inquiry, open.user, visible, symbol.name()));
  const auto foreign = std::ranges::find_if(
      owners, [&](const Ownership& found) { return found.owner && found.owner != &open.user; });
  const LoadedObject* owner = foreign == owners.end() ? nullptr : foreign->owner;
  const LoadedObject* library = owner ? owner : idle_dependency(inquiry, open.user);
  OpenSymbols symbols;
  for (size_t i = 0; i < owners.size(); ++i) {
    if (owners[i].owner == owner) symbols.push_back(open.symbols[i]);
  }
  if (!library || symbols.empty()) return std::nullopt;

  Finding finding = report(inquiry, open.user, library->path);
  finding.confidence = Confidence::Likely;
  finding.symbols = listed(symbols);
  finding.evidence.push_back(
      owner ? format("{} defines {} of {}, but not {}.", inquiry.describe(library->path),
                     count_of(foreign->count, "other name"), foreign->scope, mention(symbols))
            : format("{} is linked to {}, which defines nothing that it uses.", name_of(open.user),
                     inquiry.describe(library->path)));
  return finding;
}

Finding version_skew_versions(const Inquiry& inquiry, const MissingVersions& missing) {
  Finding finding = report(inquiry, missing.user, missing.library.path);
  finding.cause = Cause::VersionSkew;
  const SymbolVersions& offered = dynamic_of(missing.library).versions;
  const std::string_view wanted = missing.versions.back()->name;
  const std::string_view newest = newest_in_series(missing.library.binary->versions(), wanted);
  const std::string instead = offered.defined().empty() ? "has no versions at all"
                              : newest.empty()          ? "lacks it"
                                                        : format("lacks it; its newest is {}", newest);
  finding.evidence.push_back(format("{} needs version {}, and {} {}.", name_of(missing.user), wanted,
                                    inquiry.describe(missing.library.path), instead));
  return finding;
}

Finding data_changed_shape(const Inquiry& inquiry, const Fault& fault) {
  Finding finding = report(inquiry, *fault.object, fault.other->path);
  finding.cause = Cause::VersionSkew;
  const std::string_view name = dynamic_of(*fault.object).symbols.name_at(fault.symbol_index);
  finding.symbols = {{std::string(name)}};
  const std::string library = inquiry.describe(fault.other->path);
  if (fault.kind == FaultKind::CopyLargerThanSlot) {
    finding.evidence.push_back(
        format("{} keeps {} for its copy of {}, which has grown in {}.", name_of(*fault.object),
               count_of(dynamic_of(*fault.object).symbols.at(fault.symbol_index).size, "byte"),
               readable(name), library));
  } else {
    finding.evidence.push_back(format("{} has its own copy or address of {}, which {} now protects.",
                                      name_of(*fault.object), readable(name), library));
    finding.fixes.insert(finding.fixes.begin(), {format("recompile {} with -fPIC", name_of(*fault.object))});
  }
  return finding;
}

}  // namespace ldwhy
