#include "support/shortlist.hpp"

#include "support/text.hpp"

namespace ldwhy {

Shortlist::Index Shortlist::make_index() const {
  Index index;
  for (uint32_t position = 0; position < holders_; ++position)
    list_keys_(position, [&](uint32_t hash) { index.emplace_back(hash, position); });
  sort_without_repeats(index);
  return index;
}

bool Shortlist::has_index_for(size_t keys) const {
  constexpr uint32_t kFewHolders = 8;
  return holders_ > kFewHolders && (spent_ += keys) > cost_of_index_;
}

Shortlist::Positions Shortlist::holders_of(uint32_t hash) const {
  Positions found;
  for (const auto& entry : std::ranges::equal_range(index_.get([&] { return make_index(); }), hash, {},
                                                    &Index::value_type::first))
    found.push_back(entry.second);
  return found;
}

}  // namespace ldwhy
