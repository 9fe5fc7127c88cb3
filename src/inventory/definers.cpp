#include "inventory/definers.hpp"

namespace ldwhy {
namespace {

// Guessed from the sizes, since counting the exports would take much of the time of indexing them.
size_t cost_of_index(const std::vector<const Binary*>& binaries) {
  constexpr size_t kBytesForEachExport = 1000;
  constexpr size_t kMostExports = 20'000;
  constexpr size_t kLookupsForEachExport = 8;
  size_t exports = 0;
  for (const Binary* binary : binaries) {
    if (binary) exports += std::min(binary->bytes().size() / kBytesForEachExport, kMostExports);
  }
  return kLookupsForEachExport * (exports / (binaries.size() + 1) + 1);
}

}  // namespace

Definers::Definers(std::vector<const Binary*> files)
    : binaries(std::move(files)),
      shortlist_(binaries.size(), cost_of_index(binaries),
                 [this](uint32_t position, const Shortlist::AddKey& add) {
                   if (binaries[position])
                     binaries[position]->for_each_export(
                         [&](const Definition& symbol) { add(gnu_hash(symbol.name)); });
                 }) {}

Shortlist::Positions Definers::of_any(HashedNames names) const {
  std::vector<uint32_t> hashes(names.size());
  std::ranges::transform(names, hashes.begin(), &HashedName::hash);
  Shortlist::Positions found = shortlist_.holders_of_any(hashes);
  std::erase_if(found, [&](uint32_t position) {
    return !binaries[position] || !binaries[position]->exports_any(names);
  });
  return found;
}

}  // namespace ldwhy
