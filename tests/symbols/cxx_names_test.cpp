#include "symbols/cxx_names.hpp"

#include <gtest/gtest.h>

namespace ldwhy {
namespace {

TEST(QualifiedName, DropsAnAbiTagEvenIfThatIsCutShort) {
  EXPECT_EQ(qualified_name("a::f[abi:v2](int)"), "a::f");
  EXPECT_EQ(qualified_name("a::f[abi:v"), "a::f");
  EXPECT_EQ(qualified_name("[abi:v"), "");
}

}  // namespace
}  // namespace ldwhy
