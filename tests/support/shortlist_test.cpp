#include "support/shortlist.hpp"

#include <gtest/gtest.h>

namespace ldwhy {
namespace {

TEST(Shortlist, NamesAllUntilAnIndexPaysAndThenOnlyTheHolders) {
  size_t listed = 0;
  const Shortlist shortlist(100, 2, [&](uint32_t position, const Shortlist::AddKey& add) {
    ++listed;
    add(position);
    add(1000 + position % 50);
  });
  const std::array<uint32_t, 2> keys{1007, 7};
  EXPECT_EQ(shortlist.holders_of_any(keys).size(), 100U);
  EXPECT_EQ(listed, 0U);
  EXPECT_EQ(shortlist.holders_of_any(keys), (Shortlist::Positions{7, 57}));
  EXPECT_TRUE(shortlist.holders_of_any(std::array{500U}).empty());
  EXPECT_EQ(listed, 100U);
}

}  // namespace
}  // namespace ldwhy
