#include "python/versions.hpp"

#include <gtest/gtest.h>

#include <array>

namespace ldwhy {
namespace {

TEST(Versions, AreInTheOrderOfPep440) {
  constexpr std::array kRising{"1.9", "2.0.dev1",  "2.0a1", "2.0rc2", "2.0rc10",
                               "2.0", "2.0.post1", "2.0.1", "2.10",   "1!0.1"};
  for (size_t i = 1; i < kRising.size(); ++i)
    EXPECT_LT(compare_versions(kRising[i - 1], kRising[i]), 0) << kRising[i];
  EXPECT_EQ(compare_versions("2.5", "2.5.0+cpu"), 0);
}

TEST(Versions, SatisfyTheSpecifiersOfPipAndConda) {
  for (const char* specifier :
       {"", "==2.3.1", "==2.3.*", "~=2.2", ">=2.3.1,<2.4.0a0", "2.3.*", "=2.3", "1.*|2.*", "!=2.3.0", "odd"})
    EXPECT_TRUE(satisfies("2.3.1+cpu", specifier)) << specifier;
  for (const char* specifier : {"==2.3", "~=2.2.0", "<2.3.1", ">2.3.1", "2.30.*", "!=2.3.*", "1.*|3.*"})
    EXPECT_FALSE(satisfies("2.3.1+cpu", specifier)) << specifier;
  EXPECT_TRUE(satisfies("2.3.0a0+git1234", "==2.3.0"));
}

TEST(Versions, TellHowFarASpecifierReaches) {
  EXPECT_EQ(newest_admitted(">=1,!=2"), "");
  EXPECT_EQ(newest_admitted(">=1,<2.0"), "1.999");
  EXPECT_EQ(newest_admitted("~=1.4.2"), "1.4.999");
  EXPECT_EQ(newest_admitted("==2.6.0"), "2.6.0");
  EXPECT_EQ(simplified("<2,>=1.18,<1.27,>=1.19,<3,!=1.20"), "<1.27,>=1.19,!=1.20");
  EXPECT_EQ(pinned_version("==2.6.*"), "");
}

}  // namespace
}  // namespace ldwhy
