#include "formats/ar_archive.hpp"

#include <gtest/gtest.h>

#include "formats/complaint.hpp"
#include "formats/elf_builder.hpp"
#include "support/format.hpp"

namespace ldwhy::fixtures {
namespace {

std::string header(std::string_view name, size_t size) { return format("{:<48}{:<10}`\n", name, size); }

std::string member(std::string_view name, const std::string& data) {
  return header(name, data.size()) + data + std::string(data.size() % 2, '\n');
}

std::string listing(const std::string& bytes) {
  std::string text;
  for (const ArchiveMember& found : ArArchive(bytes).members())
    text += format("{}={} ", found.name, found.data);
  return text;
}

TEST(ArArchive, ShortAndLongNamesAndOddSizes) {
  EXPECT_EQ(listing("!<arch>\n" + member("//", "a_name_of_over_sixteen.o/\n") + member("a.o/", "odd") +
                    member("/0", "even")),
            "a.o=odd a_name_of_over_sixteen.o=even ");
}

TEST(ArArchive, ThinMembersArePaths) {
  const std::string bytes =
      "!<thin>\n" + member("//", "sub/a.o/\nb.o/\n") + header("/0", 999) + header("/9", 999);
  EXPECT_TRUE(ArArchive(bytes).is_thin());
  EXPECT_EQ(listing(bytes), "sub/a.o= b.o= ");
}

TEST(ArArchive, BsdNamesPrecedeTheData) {
  EXPECT_EQ(
      listing("!<arch>\n" + member("#1/9", "__.SYMDEFxx") + member("#1/6", std::string("a b.o\0data", 10))),
      "a b.o=data ");
}

TEST(ArArchive, IndexOfEitherWidthLeadsToItsMember) {
  for (const bool wide : {false, true}) {
    const size_t offset = 8 + 60 + (wide ? 16 : 8) + 4;
    const std::string index = Writer(std::endian::big, wide).word(1).word(offset).text("fun").u8(0).bytes;
    const std::string bytes = "!<arch>\n" + member(wide ? "/SYM64/" : "/", index) + member("a.o/", "code");
    const ArArchive archive(bytes);
    ASSERT_EQ(archive.index().size(), 1U);
    EXPECT_EQ(archive.index()[0].name, "fun");
    EXPECT_EQ(archive.member_at(archive.index()[0].member_offset).data, "code");
  }
}

TEST(ArArchive, DamageNamesItsField) {
  const auto about = [](const std::string& members) {
    return complaint([&] { listing("!<arch>\n" + members); });
  };
  EXPECT_EQ(about(header("a.o/", 9999999999)), "ar_size is out of range");
  EXPECT_EQ(about(member("a.o/", "xx") + "b.o/"), "a member's header is out of range");
  EXPECT_EQ(about(std::string(60, ' ')), "ar_fmag does not end a member's header");
  EXPECT_EQ(about(member("/99", "xx")), "ar_name is out of range");
  const std::string countless = "!<arch>\n" + member("/", "\xff\xff\xff\xff");
  EXPECT_EQ(complaint([&] { ArArchive(countless).index(); }), "the archive's symbol count is out of range");
}

}  // namespace
}  // namespace ldwhy::fixtures
