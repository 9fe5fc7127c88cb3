#include "inventory/system/system_package.hpp"

#include "knowledge/file_names.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using Manager = Package::Manager;
using VersionKey = std::vector<int64_t>;

bool is_letter(char c) { return is_lower(c) || is_upper(c); }

int64_t take_number(std::string_view& text) {
  const size_t digits = std::min(text.find_first_not_of(kDigits), text.size());
  const auto number = static_cast<int64_t>(parse_number(text.substr(0, digits)).value_or(0));
  text.remove_prefix(digits);
  return number;
}

// Text and numbers in turn. `~` comes before the end, and letters before other marks.
void add_as_dpkg(std::string_view part, VersionKey& key) {
  do {
    for (; !part.empty() && !is_digit(part[0]); part.remove_prefix(1))
      key.push_back(part[0] == '~' ? -1 : is_letter(part[0]) ? part[0] : part[0] + 256);
    key.insert(key.end(), {0, take_number(part)});
  } while (!part.empty());
  key.push_back(0);
}

// Runs of letters and of digits, whatever parts them. Each manager has its own mark of a pre-release.
void add_as_rpm(Manager manager, std::string_view part, VersionKey& key) {
  enum Rank : int8_t { Early = -1, End, Snapshot, Word, Digits };
  for (bool follows_digit = false; !part.empty();) {
    const char first = part[0];
    if (is_digit(first)) {
      key.insert(key.end(), {Digits, take_number(part)});
    } else if (is_letter(first)) {
      key.push_back(manager == Manager::Pacman && follows_digit ? Early : Word);
      for (; !part.empty() && is_letter(part[0]); part.remove_prefix(1)) key.push_back(part[0]);
      key.push_back(End);
    } else {
      if (first == '~' ||
          (manager == Manager::Apk && starts_with_any(part, {"_alpha", "_beta", "_pre", "_rc"})))
        key.push_back(Early);
      if (first == '^') key.push_back(Snapshot);
      part.remove_prefix(1);
    }
    follows_digit = is_digit(first);
  }
  key.push_back(End);
}

VersionKey sort_key(Manager manager, std::string_view version, bool with_revision) {
  const size_t colon = version.find(':');
  const std::string_view epoch = has(version, ':') ? version.substr(0, colon) : "0";
  const std::string_view rest = version.substr(colon + 1);
  const size_t dash = std::min(rest.rfind('-'), rest.size());
  const std::string_view revision = with_revision ? rest.substr(std::min(dash + 1, rest.size())) : "";
  VersionKey key;
  for (const std::string_view part : {epoch, rest.substr(0, dash), revision}) {
    if (manager == Manager::Dpkg) {
      add_as_dpkg(part, key);
    } else {
      add_as_rpm(manager, part, key);
    }
  }
  return key;
}

bool allows(Manager manager, const Relation& relation, std::string_view version) {
  if (relation.comparison.empty()) return true;
  const int order = compare_versions(manager, version, relation.version);
  return has(relation.comparison, order < 0 ? '<' : order > 0 ? '>' : '=');
}

}  // namespace

int compare_versions(Package::Manager manager, std::string_view left, std::string_view right) {
  const bool with_revision = manager == Manager::Dpkg || (has(left, '-') && has(right, '-'));
  const auto order = sort_key(manager, left, with_revision) <=> sort_key(manager, right, with_revision);
  return std::is_lt(order) ? -1 : std::is_gt(order) ? 1 : 0;
}

bool SystemPackage::suits(std::string_view other_architecture) const {
  return architecture == other_architecture || architecture.empty() || other_architecture.empty();
}

bool SystemPackage::meets(const Relation& relation) const {
  if (name == relation.name && allows(manager, relation, version)) return true;
  return std::ranges::any_of(provides, [&](const Relation& provided) {
    if (provided.name != relation.name) return false;
    // Only for rpm does a capability without a version stand for every version.
    if (provided.version.empty()) return relation.comparison.empty() || manager == Manager::Rpm;
    return allows(manager, relation, provided.version);
  });
}

std::string library_in(const Relation& relation) {
  const std::string_view name = relation.name;
  if (name.starts_with("so:")) return std::string(name.substr(3));
  std::string library(name.substr(0, name.find('(')));
  if (has_slash(library) || !is_named_like_library(library)) return "";
  if (relation.comparison != "=" || !library.ends_with(".so")) return library;
  // Where the soname has no number, pacman repeats it as the version.
  const std::string release = relation.version.substr(0, relation.version.rfind('-'));
  return contains(release, ".so") ? release : library + '.' + release;
}

void PackageIndex::add(const SystemPackage& package) {
  by_name_.emplace(package.name, &package);
  for (const Relation& provided : package.provides) by_name_.emplace(provided.name, &package);
}

std::vector<const SystemPackage*> PackageIndex::offering(std::string_view name,
                                                         std::string_view architecture) const {
  std::vector<const SystemPackage*> packages;
  for (auto [entry, end] = by_name_.equal_range(name); entry != end; ++entry) {
    const SystemPackage* package = entry->second;
    if (package->serves_other_architectures || package->suits(architecture)) add_once(packages, package);
  }
  return packages;
}

}  // namespace ldwhy
