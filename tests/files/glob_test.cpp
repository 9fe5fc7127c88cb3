#include "files/glob.hpp"

#include <gtest/gtest.h>

#include "files/memory_tree.hpp"

namespace ldwhy {
namespace {

TEST(MatchingPaths, DoNotMultiplyThroughTheSameFolders) {
  MemoryTree tree;
  for (const char* path : {"/a/file", "/b/other"}) tree.add_file(path, "");
  EXPECT_EQ(matching_paths(tree, "/", "*/../*/file"), (Strings{"/a/../a/file", "/b/../a/file"}));
  const Strings paths = matching_paths(tree, "/", join(Strings(14, "*/.."), "/") + "/*/file");
  ASSERT_FALSE(paths.empty());
  EXPECT_LT(paths.size(), 200U);
  for (const std::string& path : paths) EXPECT_EQ(tree.canonical(path), "/a/file");
}

}  // namespace
}  // namespace ldwhy
