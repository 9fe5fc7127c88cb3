#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace ldwhy {

// A value that is computed at its first use, by one thread.
template <class Value>
class Lazy {
 public:
  template <class Compute>
  const Value& get(const Compute& compute) const {
    if (!ready_.load(std::memory_order_acquire)) {
      const std::lock_guard lock(mutex_);
      if (!value_) value_.emplace(compute());
      ready_.store(true, std::memory_order_release);
    }
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::atomic<bool> ready_ = false;
  mutable std::optional<Value> value_;
};

// One Lazy for each key. References stay valid, and threads that compute different keys do not wait.
template <class Value, class Key = std::string, class Hash = std::hash<Key>>
class Memo {
 public:
  template <class Compute>
  const Value& get(const Key& key, const Compute& compute) const {
    std::unique_lock lock(mutex_);
    const Lazy<Value>& entry = entries_[key];
    lock.unlock();
    return entry.get(compute);
  }

 private:
  mutable std::mutex mutex_;
  mutable std::unordered_map<Key, Lazy<Value>, Hash> entries_;
};

}  // namespace ldwhy
