#include "inventory/export_index.hpp"

#include <algorithm>

#include "formats/elf/sections.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

size_t extended_hash(size_t scope, std::string_view part) {
  return scope * 1'000'003 + std::hash<std::string_view>()(part);
}

template <class Visit>
void for_each_internal_definition(const Image& image, const Visit& visit) {
  if (!image.elf) return;
  unless_damaged([&] {
    const SymbolTable table = ElfSections(*image.elf).symbol_table();
    for (uint32_t i = 1; i < table.capacity(); ++i) {
      const Symbol symbol = table.at(i);
      if (symbol.is_defined() && symbol.type != STT_FILE && symbol.type != STT_SECTION)
        visit(table.name(symbol), symbol);
    }
  });
}

}  // namespace

std::optional<Symbol> definition_in(const Image& image, const Wanted& wanted, const LoaderProfile& profile) {
  return unless_damaged([&]() -> std::optional<Symbol> {
    const auto index = find_definition(*image.dynamic, wanted, profile);
    return index ? std::optional(image.dynamic->symbols.at(*index)) : std::nullopt;
  });
}

bool exports(const Image& image, std::string_view name) {
  return image.dynamic &&
         unless_damaged([&] { return image.dynamic->find_export(HashedName(name)).has_value(); });
}

std::unordered_map<std::string_view, Symbol> internal_definitions(
    const Image& image, const std::unordered_set<std::string_view>& names) {
  std::unordered_map<std::string_view, Symbol> found;
  for_each_internal_definition(image, [&](std::string_view name, const Symbol& symbol) {
    if (names.contains(name)) found.emplace(name, symbol);
  });
  return found;
}

ExportIndex::ExportIndex(const Image& image, bool with_internal) {
  unless_damaged([&] {
    image.dynamic->for_each_export([&](std::string_view name, const Symbol& symbol) {
      if (symbol.section != SHN_ABS) add(name, symbol.binding == STB_GLOBAL);
    });
  });
  if (with_internal) {
    for_each_internal_definition(image, [&](std::string_view name, const Symbol& symbol) {
      // Hiding a symbol also loses whether it was weak, so only C names, which never are, count as strong.
      if (symbol.type == STT_FUNC && symbol.binding == STB_LOCAL) add(name, !name.starts_with('_'));
    });
  }
  std::ranges::sort(by_leaf_);
}

void ExportIndex::add(std::string_view name, bool strong) {
  const NamePath path = name_path(name);
  if (!path.parts.empty()) by_leaf_.emplace_back(extended_hash(0, path.leaf()), name);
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

std::vector<std::string_view> ExportIndex::with_leaf(std::string_view leaf) const {
  std::vector<std::string_view> names;
  for (const auto& entry : std::ranges::equal_range(by_leaf_, extended_hash(0, leaf), {},
                                                    [](const auto& pair) { return pair.first; })) {
    names.push_back(entry.second);
  }
  return names;
}

size_t ExportIndex::count_within(std::span<const std::string_view> scope) const {
  size_t hash = 0;
  for (const std::string_view part : scope) hash = extended_hash(hash, part);
  const auto found = scope_sizes_.find(hash);
  return found == scope_sizes_.end() ? 0 : found->second;
}

}  // namespace ldwhy
