#include "support/memo.hpp"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

namespace ldwhy {
namespace {

TEST(Memo, ComputesEachKeyOnceAmongThreads) {
  constexpr int kKeys = 5000;
  const Memo<int> memo;
  std::atomic<int> computed = 0;
  const auto ask_all = [&] {
    for (int key = 0; key < kKeys; ++key) {
      const auto compute = [&] {
        ++computed;
        return key;
      };
      ASSERT_EQ(memo.get(std::to_string(key), compute), key);
    }
  };
  {
    std::vector<std::jthread> threads;
    for (int i = 0; i < 4; ++i) threads.emplace_back(ask_all);
  }
  EXPECT_EQ(computed, kKeys);
}

TEST(Memo, KeepsKeysOfOneHashApart) {
  struct Constant {
    size_t operator()(int /*key*/) const { return 1; }
  };
  const Memo<int, int, Constant> memo;
  for (int key = 0; key < 100; ++key) memo.get(key, [&] { return -key; });
  for (int key = 0; key < 100; ++key) EXPECT_EQ(*memo.if_ready(key), -key);
  EXPECT_EQ(memo.if_ready(100), nullptr);
}

TEST(Memo, TriesAgainAfterAnException) {
  const Memo<int> memo;
  EXPECT_THROW(memo.get("a", []() -> int { throw std::runtime_error(""); }), std::runtime_error);
  EXPECT_EQ(memo.if_ready("a"), nullptr);
  EXPECT_EQ(memo.get("a", [] { return 2; }), 2);
}

}  // namespace
}  // namespace ldwhy
