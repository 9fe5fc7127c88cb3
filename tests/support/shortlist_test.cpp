#include "support/shortlist.hpp"

#include <gtest/gtest.h>

namespace ldwhy {
namespace {

TEST(Shortlist, MakesItsIndexOnceThatPays) {
  size_t listed = 0;
  const Shortlist shortlist(100, 2, [&](uint32_t position, const Shortlist::AddKey& add) {
    ++listed;
    add(position);
    add(1000 + position % 50);
  });
  EXPECT_FALSE(shortlist.has_index_for(2));
  EXPECT_EQ(listed, 0U);
  EXPECT_TRUE(shortlist.has_index_for(1));
  EXPECT_EQ(shortlist.holders_of(1007), (Shortlist::Positions{7, 57}));
  EXPECT_TRUE(shortlist.holders_of(500).empty());
  EXPECT_EQ(listed, 100U);
}

}  // namespace
}  // namespace ldwhy
