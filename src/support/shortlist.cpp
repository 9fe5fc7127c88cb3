#include "support/shortlist.hpp"

#include <algorithm>
#include <numeric>

namespace ldwhy {

Shortlist::Index Shortlist::make_index() const {
  Index index;
  for (uint32_t position = 0; position < holders_; ++position)
    list_keys_(position, [&](uint32_t hash) { index.emplace_back(hash, position); });
  std::ranges::sort(index);
  return index;
}

Shortlist::Positions Shortlist::holders_of_any(std::span<const uint32_t> hashes) const {
  constexpr uint32_t kFewHolders = 8;
  if (hashes.empty()) return {};
  Positions found;
  if (holders_ <= kFewHolders || (spent_ += hashes.size()) <= cost_of_index_) {
    found.resize(holders_);
    std::iota(found.begin(), found.end(), 0);
    return found;
  }
  const Index& index = index_.get([&] { return make_index(); });
  for (const uint32_t hash : hashes) {
    for (const auto& entry : std::ranges::equal_range(index, hash, {}, &Index::value_type::first))
      found.push_back(entry.second);
  }
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace ldwhy
