#include "report/sentence.hpp"

#include <gtest/gtest.h>

#include "findings/facts/libraries.hpp"
#include "findings/facts/symbols.hpp"

namespace ldwhy {
namespace {

TEST(Sentence, ChoosesByTruthCountAndNumber) {
  EXPECT_EQ(words(fact::not_linked_to("/a/ext.so", {"libz"}, false)),
            "ext.so uses libz but is not linked to it");
  EXPECT_EQ(words(fact::not_linked_to("app", {"liba", "libb"}, true)),
            "app uses liba and libb, which are not on the link line");
  EXPECT_EQ(words(fact::rule(6, "/lib/liba.so")), "the RUNPATH of liba.so");
}

TEST(Sentence, NamesAFileWithItsPackage) {
  const File file("/env/libc10.so", Package{Package::Manager::Pip, "torch", "2.5.1"});
  EXPECT_EQ(words(fact::would_do(file)), "/env/libc10.so (Python package torch 2.5.1) would do.");
}

TEST(Sentence, LeavesTheSignsOfAFieldInAnArgumentAsText) {
  EXPECT_EQ(words(fact::lacks_soname_link("{a|b}")),
            "Its soname is {a|b}, but no file or working symlink there is called {a|b}.");
}

TEST(Fact, IsEqualByKindAndArguments) {
  EXPECT_TRUE(fact::would_do("a") == fact::would_do("a"));
  EXPECT_FALSE(fact::would_do("a") == fact::would_do("b"));
  EXPECT_FALSE(fact::would_do("a") == fact::is_here("a"));
}

}  // namespace
}  // namespace ldwhy
