#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace ldwhy {

// Stays awake for a short wait: a thread that has slept is often woken on the core of the one that woke it.
std::unique_lock<std::mutex> lock_awake(std::mutex& mutex);

// A value that is computed at its first use, by one thread.
template <class Value>
class Lazy {
 public:
  template <class Compute>
  const Value& get(const Compute& compute) const {
    if (!ready_.load(std::memory_order_acquire)) {
      const auto lock = lock_awake(mutex_);
      if (!value_) value_.emplace(compute());
      ready_.store(true, std::memory_order_release);
    }
    return *value_;
  }

  const Value* if_ready() const { return ready_.load(std::memory_order_acquire) ? &*value_ : nullptr; }

 private:
  mutable std::mutex mutex_;
  mutable std::atomic<bool> ready_ = false;
  mutable std::optional<Value> value_;
};

template <class Key>
using KeyView = std::conditional_t<std::is_same_v<Key, std::string>, std::string_view, Key>;

// One Lazy for each key. References stay valid, and threads that compute different keys do not wait.
// It is a trie over the bits of the hash that only grows, so a lookup takes no lock and writes nothing.
template <class Value, class Key = std::string, class Hash = std::hash<KeyView<Key>>>
class Memo {
 public:
  template <class Compute>
  const Value& get(const KeyView<Key>& key, const Compute& compute) const {
    return node_of(key, true)->value.get(compute);
  }

  const Value* if_ready(const KeyView<Key>& key) const {
    const Node* node = node_of(key, false);
    return node ? node->value.if_ready() : nullptr;
  }

 private:
  static constexpr int kBitsAtTop = 8;
  static constexpr int kBitsPerLevel = 3;

  struct Node;
  struct Link {
    std::atomic<Node*> node = nullptr;
    ~Link() { delete node.load(); }
  };
  struct Node {
    uint64_t hash;
    std::array<Link, 1 << kBitsPerLevel> children{};
    Key key;
    Lazy<Value> value{};
  };

  const Node* node_of(const KeyView<Key>& key, bool creates) const {
    // The hash of a pointer is the pointer, whose top bits never differ.
    const uint64_t hash = uint64_t{Hash()(key)} * 0x9e3779b97f4a7c15;
    Link* link = &roots_[hash >> (64 - kBitsAtTop)];
    for (uint64_t route = hash << kBitsAtTop;; route <<= kBitsPerLevel) {
      Node* node = link->node.load(std::memory_order_acquire);
      if (!node) {
        if (!creates) return nullptr;
        std::unique_ptr<Node> added(new Node{.hash = hash, .key = Key(key)});
        if (link->node.compare_exchange_strong(node, added.get())) return added.release();
      }
      if (node->hash == hash && node->key == key) return node;
      link = &node->children[route >> (64 - kBitsPerLevel)];
    }
  }

  mutable std::array<Link, 1 << kBitsAtTop> roots_{};
};

}  // namespace ldwhy
