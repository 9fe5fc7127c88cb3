#include "inventory/export_index.hpp"

#include "symbols/cxx_names.hpp"
#include "symbols/microsoft_names.hpp"

namespace ldwhy {
namespace {

size_t extended_hash(size_t scope, std::string_view part) {
  return scope * 1'000'003 + std::hash<std::string_view>()(part);
}

}  // namespace

std::unordered_map<std::string_view, Definition> internal_definitions(const Binary& binary,
                                                                      const NameSet& names) {
  std::unordered_map<std::string_view, Definition> found;
  binary.for_each_hidden_definition([&](const Definition& symbol) {
    if (names.contains(symbol.name)) found.emplace(symbol.name, symbol);
  });
  return found;
}

ExportIndex::ExportIndex(const Binary& binary, bool with_internal) {
  binary.for_each_export([&](const Definition& symbol) {
    if (!symbol.is_absolute) add(symbol.name, !symbol.is_weak);
  });
  if (with_internal) {
    binary.for_each_hidden_definition([&](const Definition& symbol) {
      // Hiding a symbol also loses whether it was weak, so only C names, which never are, count as strong.
      if (symbol.is_function && symbol.is_local) add(symbol.name, !symbol.name.starts_with('_'));
    });
  }
  std::ranges::sort(by_leaf_);
}

void ExportIndex::add(std::string_view name, bool strong) {
  const NamePath path = name_path(name);
  if (!path.parts.empty()) by_leaf_.emplace_back(extended_hash(0, path.leaf()), name);
  if (const std::string_view bare = without_call_decoration(name); bare.size() != name.size())
    by_leaf_.emplace_back(extended_hash(0, bare), name);
  if (!strong) return;
  if (path.parts.empty() || path.scope_depth() == 0) {
    if (const std::string_view family = name_family(name); !family.empty())
      ++scope_sizes_[extended_hash(0, family)];
    return;
  }
  size_t scope = 0;
  for (size_t i = 0; i < path.scope_depth(); ++i) {
    scope = extended_hash(scope, path.parts[i]);
    ++scope_sizes_[scope];
  }
}

std::span<const ExportIndex::Entry> ExportIndex::entries_with(std::string_view leaf) const {
  return std::ranges::equal_range(by_leaf_, extended_hash(0, leaf), {}, &Entry::first);
}

std::vector<std::string_view> ExportIndex::with_leaf(std::string_view leaf) const {
  std::vector<std::string_view> names;
  for (const Entry& entry : entries_with(leaf)) names.push_back(entry.second);
  return names;
}

std::vector<std::string_view> ExportIndex::close_to(const WantedName& name, bool may_have_moved) const {
  if (entries_with(name.leaf()).size() <= Namesakes::kFew) return with_leaf(name.leaf());
  const auto arrange = [&] { return std::make_unique<Namesakes>(with_leaf(name.leaf())); };
  return namesakes_->get(name.leaf(), arrange)->close_to(name, may_have_moved);
}

std::vector<size_t> ExportIndex::scopes() const {
  std::vector<size_t> keys;
  for (const auto& [key, size] : scope_sizes_) keys.push_back(key);
  return keys;
}

size_t ExportIndex::key_of(std::span<const std::string_view> scope) {
  size_t hash = 0;
  for (const std::string_view part : scope) hash = extended_hash(hash, part);
  return hash;
}

size_t ExportIndex::count_within(std::span<const std::string_view> scope) const {
  const auto found = scope_sizes_.find(key_of(scope));
  return found == scope_sizes_.end() ? 0 : found->second;
}

}  // namespace ldwhy
