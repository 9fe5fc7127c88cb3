#include <gtest/gtest.h>

#include <cstdlib>
#include <set>

#include "files/disk_tree.hpp"
#include "inventory/pkg_config.hpp"
#include "os/subprocess.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Words = std::vector<std::string>;

// The depth leaves out what the file's requirements add.
std::string pkgconf(const std::string& path, const Words& options) {
  Words command{"pkgconf", "--maximum-traverse-depth=2", "--keep-system-libs", "--dont-relocate-paths", path};
  append(command, options);
  const SubprocessResult result = run_subprocess({command});
  EXPECT_TRUE(result.succeeded()) << path << ": " << result.err;
  return result.out;
}

// pkgconf drops some repeats and keeps others, so the folders are compared as a set, and the rest in the
// order of their last mention.
std::pair<std::set<std::string>, Words> settled(const Words& words) {
  std::set<std::string> folders;
  Words rest;
  for (const std::string& word : words) {
    std::erase(rest, word);
    if (word.starts_with("-L")) {
      folders.insert(without_dots(word.substr(2)));
    } else {
      rest.push_back(word);
    }
  }
  return {folders, rest};
}

std::string lines_of(const std::vector<PcRequirement>& requirements) {
  std::string text;
  for (const PcRequirement& requirement : requirements) text += requirement.text() + '\n';
  return text;
}

bool are_met(const PcPackage& package, PkgConfig& pkg_config) {
  std::vector<PcRequirement> all = package.required;
  append(all, package.private_required);
  return std::ranges::all_of(all, [&](const PcRequirement& requirement) {
    const PcPackage* other = pkg_config.find(requirement.name);
    return other && requirement.accepts(other->version);
  });
}

void compare(const PcPackage& ours, PkgConfig& pkg_config) {
  SCOPED_TRACE(ours.path);
  if (!are_met(ours, pkg_config)) {
    EXPECT_FALSE(run_subprocess({{"pkgconf", "--libs", "--static", ours.path}}).succeeded());
    return;
  }
  const auto words = [&](const Words& options) { return settled(split_flags(pkgconf(ours.path, options))); };
  Words all_libs = ours.libs;
  append(all_libs, ours.private_libs);
  EXPECT_EQ(settled(ours.libs), words({"--libs"}));
  EXPECT_EQ(settled(all_libs), words({"--libs", "--static"}));
  EXPECT_EQ(ours.version + '\n', pkgconf(ours.path, {"--modversion"}));
  EXPECT_EQ(lines_of(ours.required) + lines_of(ours.private_required),
            pkgconf(ours.path, {"--print-requires", "--print-requires-private"}));
}

// Add folders with PKG_CONFIG_PATH.
TEST(PcFile, AgreesWithPkgconfOnEveryInstalledFile) {
  const DiskTree disk;
  const Variables variables = Variables::of_this_process();
  PkgConfig pkg_config(disk, variables);
  int compared = 0;
  for (const std::string& folder : Words(pkg_config.folders())) {
    const auto entries = disk.list(folder).or_empty();
    for (const DirectoryEntry& entry : entries) {
      const std::string path = join_path(folder, entry.name);
      if (!path.ends_with(".pc") || !disk.exists(path)) continue;
      compare(*pkg_config.find(path), pkg_config);
      ++compared;
    }
  }
  RecordProperty("files", compared);
  EXPECT_GT(compared, 0);
}

TEST(PcFile, ReadsAFileHoweverItIsSaved) {
  const PcFile file(
      "\xEF\xBB\xBFprefix=\"/my\\ dir\"\r\nLibs: -L${prefix}/lib \\\r\n\t-la # comment\r\nlibs: -l\\#b", ".");
  const std::vector<PcField> fields = file.fields("Libs");
  ASSERT_EQ(fields.size(), 2U);
  EXPECT_EQ(split_flags(fields[0].value), (Words{"-L/my dir/lib", "-la"}));
  EXPECT_EQ(fields[1].value, "-l#b");
  EXPECT_EQ(fields[1].line, 4);
}

TEST(PcFile, RefusesVariablesThatGrowWithoutBound) {
  std::string text = "a=" + std::string(1 << 16, 'x') + '\n';
  for (int i = 0; i < 1000; ++i) text += "Libs: ${a}\n";
  EXPECT_ANY_THROW(PcFile(text, "."));
}

TEST(PcFile, ComparesVersionsAsPkgconfDoes) {
  const std::vector<PcRequirement> wanted = parse_requirements("a >= 1.9,b<2.0 c != 1.0 d");
  ASSERT_EQ(wanted.size(), 4U);
  EXPECT_TRUE(wanted[0].accepts("1.10"));
  EXPECT_FALSE(wanted[0].accepts("1.9~rc1"));
  EXPECT_TRUE(wanted[1].accepts("2.a"));
  EXPECT_FALSE(wanted[1].accepts("2.0.0"));
  EXPECT_FALSE(wanted[2].accepts("1.00"));
  EXPECT_TRUE(wanted[3].accepts(""));
}

}  // namespace
}  // namespace ldwhy
