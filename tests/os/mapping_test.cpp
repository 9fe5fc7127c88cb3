#include "os/mapping.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "diagnose/scan.hpp"
#include "files/disk_tree.hpp"
#include "formats/elf_builder.hpp"
#include "formats/signatures.hpp"

namespace ldwhy::fixtures {
namespace {

class MappedFiles : public testing::Test {
 protected:
  MappedFiles() {
    EXPECT_NE(mkdtemp(folder.data()), nullptr);
    const ElfSpec spec{.exports = {{"f", Use::Call}}, .constants = std::string(1 << 18, 'x')};
    for (const char* name : {"/a.so", "/b.so"}) std::ofstream(folder + name) << build_elf(spec).bytes;
  }
  ~MappedFiles() override {
    for (const char* name : {"/a.so", "/b.so", ""}) std::remove((folder + name).c_str());
  }

  std::string folder = testing::TempDir() + "ldwhy-XXXXXX";
  DiskTree disk;
  TargetSystem system{disk, {}};
  Inventory inventory{system, {}};
  Checker checker{inventory, {}};
};

TEST_F(MappedFiles, LostBytesReadAsZerosAndAreReportedOnce) {
  const auto content = disk.read(folder + "/a.so");
  ASSERT_EQ(truncate((folder + "/a.so").c_str(), 1 << 16), 0);
  EXPECT_EQ(content->bytes[1 << 17], '\0');
  EXPECT_EQ(content->bytes[1 << 15], 'x');
  EXPECT_EQ(take_shrunken_files().size(), 1U);
  EXPECT_TRUE(take_shrunken_files().empty());
}

TEST_F(MappedFiles, FileThatShrinksInAScanIsAMessage) {
  system.open(folder + "/a.so");
  ASSERT_EQ(truncate((folder + "/a.so").c_str(), 0), 0);
  const Report report = check_paths(checker, {folder + "/a.so", folder});
  ASSERT_EQ(report.problems.size(), 1U);
  EXPECT_TRUE(report.problems[0].starts_with(folder + "/a.so: it shrank")) << report.problems[0];
  EXPECT_EQ(report.targets.back().path, folder + "/b.so");
}

TEST_F(MappedFiles, FileThatIsOverwrittenIsReportedButNotOneThatIsReplaced) {
  const std::string path = folder + "/a.so";
  std::filesystem::last_write_time(path, std::filesystem::last_write_time(path) - std::chrono::hours(1));
  const auto overwritten = disk.read(path);
  std::fstream(path) << "other";
  EXPECT_EQ(take_shrunken_files().size(), 1U);
  const auto replaced = disk.read(folder + "/b.so");
  std::filesystem::rename(path, folder + "/b.so");
  EXPECT_TRUE(take_shrunken_files().empty());
}

TEST_F(MappedFiles, ReleasedPagesComeBack) {
  std::vector<FileContent> held;
  while (held.size() < 100) held.push_back(*disk.read(folder + "/a.so"));
  const std::string before(held[0].bytes);
  release_mapped_pages();
  for (const FileContent& content : held) ASSERT_TRUE(content.bytes == before);
}

TEST_F(MappedFiles, SiftingReadsNothingFromAFileOfTheKernel) {
  // A read of this one would fail with EIO.
  EXPECT_EQ(disk.read_if("/proc/self/mem", has_elf_magic).error, ENOEXEC);
  EXPECT_EQ(disk.read_if("/dev/zero", has_elf_magic).error, ENODEV);
  EXPECT_EQ(disk.read_if(folder + "/a.so", has_elf_magic)->content.bytes, disk.read(folder + "/a.so")->bytes);
}

TEST_F(MappedFiles, MoreFilesCanBeHeldThanTheKernelWouldMap) {
  std::ofstream(folder + "/a.so") << "small";
  std::vector<FileContent> held;
  while (held.size() < 70000) {
    held.push_back(*disk.read(folder + "/a.so"));
    ASSERT_EQ(held.back().bytes, "small");
  }
}

TEST_F(MappedFiles, OtherBusErrorsStillEndTheProcess) {
  const auto content = disk.read(folder + "/a.so");
  const auto read_foreign_mapping = [] {
    return *static_cast<volatile char*>(mmap(nullptr, 1, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0));
  };
  EXPECT_DEATH(read_foreign_mapping(), "");
}

}  // namespace
}  // namespace ldwhy::fixtures
