#include "files/remembering_tree.hpp"

#include <gtest/gtest.h>

#include "files/memory_tree.hpp"

namespace ldwhy {
namespace {

TEST(RememberingTree, ResolvesPathsAsItsTreeDoesBeforeAndAfterListing) {
  MemoryTree tree;
  tree.add_file("/usr/lib/liba.so.1", "a");
  tree.add_symlink("/lib", "usr/lib");
  tree.add_symlink("/usr/lib/liba.so", "liba.so.1");
  tree.add_symlink("/usr/lib/loop", "loop");
  for (const bool lists_first : {false, true}) {
    const RememberingTree files(tree);
    if (lists_first) {
      for (const char* folder : {"/", "/usr", "/usr/lib", "/lib"}) ASSERT_TRUE(files.entries(folder));
    }
    for (const char* path : {"/lib/liba.so.1", "/lib/liba.so", "/lib/liba", "/lib/loop", "/lib/..", "/lib/",
                             "/lib/liba.so.1/", "lib/liba.so.1", "", "/", "/usr", "//usr//lib/liba.so.1",
                             "/usr/lib/liba.so.1", "/usr/lib/liba.so.1/x"}) {
      EXPECT_EQ(files.real_path(path).or_empty(), tree.real_path(path).or_empty()) << path;
      EXPECT_EQ(files.real_path(path).error, tree.real_path(path).error) << path;
    }
  }
}

}  // namespace
}  // namespace ldwhy
