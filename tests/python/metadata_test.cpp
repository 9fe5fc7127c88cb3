#include "python/metadata.hpp"

#include <gtest/gtest.h>

#include "support/format.hpp"

namespace ldwhy {
namespace {

TEST(WheelTags, PairEachPythonWithEachAbiUpToALimit) {
  EXPECT_EQ(read_wheel_tags("a-1-cp39.cp310-abi3.none-any.whl", "").interpreters,
            (Strings{"cp39-abi3", "cp39-none", "cp310-abi3", "cp310-none"}));
  std::string dotted;
  for (int i = 0; i < 1000; ++i) dotted += format("t{}.", i);
  const WheelTags tags = read_wheel_tags("a.whl", format("Tag: {0}-{0}-{0}\nTag: a-b-c", dotted));
  EXPECT_EQ(tags.interpreters.size(), 256U);
  EXPECT_EQ(tags.platforms.size(), 256U);
}

}  // namespace
}  // namespace ldwhy
