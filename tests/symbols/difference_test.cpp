#include "symbols/difference.hpp"

#include <gtest/gtest.h>

namespace ldwhy {
namespace {

TEST(WantedName, IsUnrelatedToAnOfferWhoseNameCannotBeRead) {
  EXPECT_EQ(WantedName("a<").difference("_Z::a"), Difference::Unrelated);
}

}  // namespace
}  // namespace ldwhy
