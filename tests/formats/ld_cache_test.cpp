#include "formats/elf/ld_cache.hpp"

#include <gtest/gtest.h>

#include "formats/cache_builder.hpp"
#include "formats/complaint.hpp"

namespace ldwhy::fixtures {
namespace {

class Cache : public testing::TestWithParam<std::tuple<CacheFormat, std::endian>> {
 protected:
  std::string paths_of(std::string_view name) const {
    std::string paths;
    for (const CacheEntry& entry : LdCache(bytes, order, 8).find(name)) paths += entry.path;
    return paths;
  }

  CacheFormat form = std::get<0>(GetParam());
  std::endian order = std::get<1>(GetParam());
  std::string bytes = build_cache(
      form, order, 0x303, {"/z/libz.so", "/a/libb.so.10", "/a/libb.so.9", "/b/libb.so.9", "/a/liba.so"});
};

INSTANTIATE_TEST_SUITE_P(EachFormatAndOrder, Cache,
                         testing::Combine(testing::Values(CacheFormat::Old, CacheFormat::Compat,
                                                          CacheFormat::New),
                                          testing::Values(std::endian::little, std::endian::big)));

TEST_P(Cache, FindsEveryEntryOfAName) {
  EXPECT_EQ(paths_of("libz.so"), "/z/libz.so");
  EXPECT_EQ(paths_of("liba.so"), "/a/liba.so");
  EXPECT_EQ(paths_of("libb.so.9"), "/a/libb.so.9/b/libb.so.9");
  EXPECT_EQ(paths_of("libb.so.010"), "/a/libb.so.10");
  EXPECT_EQ(paths_of("libb.so"), "");
  EXPECT_EQ(LdCache(bytes, order, 8).at(0).flags, 0x303U);
}

TEST_P(Cache, AbsurdCountIsRefused) {
  bytes.replace(form == CacheFormat::New ? 20 : 12, 4, 4, '\xff');
  EXPECT_EQ(complaint([&] { paths_of("liba.so"); }), "the cache's entry count is out of range");
}

TEST_P(Cache, CutStringsAreRefused) {
  bytes.pop_back();
  EXPECT_EQ(complaint([&] { paths_of("liba.so"); }), "a cache entry's name names a string that has no end");
}

TEST(CacheOfAnotherOrder, IsEmpty) {
  const std::string bytes = build_cache(CacheFormat::New, std::endian::big, 0x403, {"/liba.so"});
  const LdCache cache(bytes, std::endian::little, 8);
  EXPECT_EQ(cache.size(), 0U);
}

TEST(CacheExtension, NamesTheHwcapsFolder) {
  std::string bytes = build_cache(CacheFormat::New, std::endian::big, 0x403, {"/liba.so.12"});
  const size_t start = bytes.size();
  bytes += Writer(std::endian::big)
               .u32(0xeaa42174)
               .u32(1)
               .u32(1)
               .u32(0)
               .u32(start + 24)
               .u32(4)
               .u32(start + 28)
               .text("z15")
               .u8(0)
               .bytes;
  bytes[35] = static_cast<char>(start);
  bytes[48 + 16] = 0x40;
  EXPECT_EQ(LdCache(bytes, std::endian::big, 8).at(0).hwcaps_folder, "z15");
}

}  // namespace
}  // namespace ldwhy::fixtures
