#include "files/root_tree.hpp"

#include <gtest/gtest.h>

#include <cerrno>
#include <random>

#include "files/memory_tree.hpp"
#include "support/errors.hpp"

namespace ldwhy {
namespace {

class Root : public testing::Test {
 protected:
  Root() {
    for (const char* path : {"/file", "/lib/file", "/images/file", "/images/one-more/file"})
      outer.add_file(path, "outside");
    for (const char* path : {"/images/one/file", "/images/one/lib/file"}) outer.add_file(path, "inside");
  }

  void link(const std::string& path, const std::string& target) {
    outer.add_symlink("/images/one" + path, target);
  }
  std::string read(const std::string& path) const {
    const auto content = RootTree(outer, "/images/one").read(path);
    return content ? std::string(content->bytes) : "";
  }

  MemoryTree outer;
};

TEST_F(Root, DotsStopAtTheTop) {
  EXPECT_EQ(read("/../file"), "inside");
  EXPECT_EQ(read("../../lib/../../file"), "inside");
  EXPECT_EQ(read("/../one-more/file"), "");
}

TEST_F(Root, SymlinksResolveInside) {
  link("/lib/absolute", "/file");
  link("/lib/climbing", "../../../file");
  link("/top", "/");
  link("/spelt-from-outside", "/images/one/file");
  for (const char* path : {"/lib/absolute", "/lib/climbing", "/top/../top/lib/file"})
    EXPECT_EQ(read(path), "inside");
  EXPECT_EQ(read("/spelt-from-outside"), "");
  EXPECT_EQ(RootTree(outer, "/images/one").list("/top/..")->size(), 4U);
}

TEST_F(Root, SymlinkLoopEnds) {
  link("/a", "/b");
  link("/b", "a");
  EXPECT_EQ(RootTree(outer, "/images/one").status("/a").error, ELOOP);
}

TEST_F(Root, TypedPathResolvesInsideOnceItEnters) {
  link("/lib64", "/lib");
  outer.add_symlink("/current", "images/one");
  const RootTree root(outer, "/current");
  const std::string path = root.from_user_path("/current/lib64/file");
  EXPECT_EQ(root.read(path)->bytes, "inside");
  EXPECT_EQ(root.to_user_path(path), "/current/lib64/file");
}

TEST_F(Root, OnlyTheUserCanNameAFileOutside) {
  const RootTree root(outer, "/images/one");
  const std::string path = root.from_user_path("/images/one-more/file");
  EXPECT_EQ(root.read(path)->bytes, "outside");
  EXPECT_EQ(root.to_user_path(path), "/images/one-more/file");
  EXPECT_FALSE(root.exists("/images/one-more/file"));
}

TEST_F(Root, MustBeAFolder) { EXPECT_THROW(RootTree(outer, "/file"), UsageError); }

TEST_F(Root, NoMixOfSymlinksAndDotsLeadsOutside) {
  std::mt19937 random(1);
  const auto random_path = [&] {
    constexpr std::array kParts{"..", "..", ".", "", "lib", "a", "b", "images", "one", "one-more"};
    std::string path;
    for (auto parts = random() % 5; parts > 0; --parts)
      path.append(kParts.at(random() % kParts.size())).append("/");
    return path;
  };
  int found = 0;
  for (int round = 0; round < 300; ++round) {
    for (const char* path : {"/a", "/b", "/lib/a", "/lib/b"}) link(path, random_path() + ".");
    for (int turn = 0; turn < 20; ++turn) {
      const std::string content = read(random_path() + "file");
      ASSERT_NE(content, "outside");
      found += content == "inside";
    }
  }
  EXPECT_GT(found, 1000);
}

}  // namespace
}  // namespace ldwhy
