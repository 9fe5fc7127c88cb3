#include "files/memory_tree.hpp"

#include <gtest/gtest.h>

#include "files/root_tree.hpp"

namespace ldwhy {
namespace {

std::string names_in(const FileTree& files, const std::string& folder) {
  std::string names;
  const auto entries = files.list(folder);
  for (const DirectoryEntry& entry : *entries) names += entry.name + " ";
  return names;
}

TEST(MemoryTree, ResolvesPathsAsTheKernelWould) {
  MemoryTree tree;
  tree.add_file("/usr/lib/liba.so.1", "a");
  tree.add_symlink("/lib", "usr/lib");
  tree.add_symlink("/lib/liba.so", "../../../lib/liba.so.1");
  tree.add_symlink("/loop", "loop");
  EXPECT_EQ(tree.read("/usr/lib/liba.so")->bytes, "a");
  EXPECT_EQ(*tree.real_path("/lib/.."), "/usr");
  EXPECT_EQ(tree.status("/loop").error, ELOOP);
  EXPECT_EQ(tree.status("/lib/liba.so/x").error, ENOTDIR);
  EXPECT_EQ(tree.add_file("/lib/liba.so/x", ""), ENOTDIR);
  EXPECT_EQ(tree.add_file("/loop/x", ""), ELOOP);
  EXPECT_EQ(tree.read("/lib").error, EISDIR);
}

TEST(MemoryTree, KeepsAHardLinkWhenItsOriginalIsReplaced) {
  MemoryTree tree;
  tree.add_file("/a", "old");
  tree.add_hard_link("/b", "/a");
  EXPECT_TRUE(tree.is_same_file("/a", "/b"));
  tree.add_file("/a", "new");
  EXPECT_EQ(tree.read("/b")->bytes, "old");
  EXPECT_EQ(tree.add_hard_link("/c", "/"), EPERM);
}

TEST(MemoryTree, LiesOverAnotherTreeWithoutChangingIt) {
  MemoryTree below;
  for (const char* path : {"/usr/lib/a", "/usr/lib/c", "/usr/lib/d", "/opt/x"}) below.add_file(path, "below");
  below.add_symlink("/lib", "usr/lib");
  MemoryTree tree(&below);
  tree.add_file("/lib/b", "above");
  tree.add_file("/lib/c", "above");
  tree.remove("/lib/d");
  tree.remove("/opt");
  tree.add_directory("/opt");
  EXPECT_EQ(names_in(tree, "/usr/lib"), "a b c ");
  EXPECT_EQ(names_in(tree, "/opt"), "");
  EXPECT_EQ(tree.read("/lib/a")->bytes, "below");
  EXPECT_EQ(tree.read("/lib/c")->bytes, "above");
  EXPECT_TRUE(tree.is_own("/lib/c"));
  EXPECT_FALSE(tree.is_own("/usr/lib"));
  EXPECT_EQ(names_in(below, "/usr/lib"), "a c d ");
}

TEST(MemoryTree, KeepsFilesOutsideARootReachable) {
  MemoryTree machine;
  machine.add_file("/root/lib/c", "inside");
  machine.add_file("/build/a", "outside");
  machine.add_symlink("/build/link", "/build/a");
  const RootTree root(machine, "/root");
  MemoryTree tree(&root);
  tree.add_file(tree.from_user_path("/build/b"), "added");
  EXPECT_EQ(tree.read(tree.from_user_path("/build/link"))->bytes, "outside");
  EXPECT_EQ(tree.read(tree.from_user_path("/build/b"))->bytes, "added");
  EXPECT_FALSE(tree.exists("/build/a"));
  EXPECT_EQ(names_in(tree, "/"), "lib ");
}

}  // namespace
}  // namespace ldwhy
