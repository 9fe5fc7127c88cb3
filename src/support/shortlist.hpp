#pragma once

#include <functional>
#include <vector>

#include "support/memo.hpp"

namespace ldwhy {

// Narrows down which of many holders, such as libraries, may have a key, such as a symbol. For a few keys it
// is quickest to look into every holder, so the index is made only once that has cost as much as making it.
// The caller must confirm each answer. Safe to share between threads.
class Shortlist {
 public:
  using Positions = std::vector<uint32_t>;
  using AddKey = std::function<void(uint32_t hash)>;
  using ListKeys = std::function<void(uint32_t position, const AddKey&)>;

  // `cost_of_index` is counted in keys that are looked for in every holder.
  Shortlist(size_t holders, size_t cost_of_index, ListKeys list_keys)
      : holders_(static_cast<uint32_t>(holders)),
        cost_of_index_(cost_of_index),
        list_keys_(std::move(list_keys)) {}

  // Counts these keys as asked for. If it returns false, the caller is to look for them in every holder.
  bool has_index_for(size_t keys) const;
  // In order.
  Positions holders_of(uint32_t hash) const;

 private:
  using Index = std::vector<std::pair<uint32_t, uint32_t>>;  // Each hash, with a position.

  Index make_index() const;

  uint32_t holders_;
  size_t cost_of_index_;
  ListKeys list_keys_;
  mutable std::atomic<size_t> spent_ = 0;
  Lazy<Index> index_;
};

}  // namespace ldwhy
