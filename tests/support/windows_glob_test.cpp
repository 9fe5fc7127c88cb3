#include "support/windows_glob.hpp"

#include <fnmatch.h>
#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

namespace ldwhy {
namespace {

TEST(WindowsGlob, AgreesWithFnmatch) {
  std::mt19937 random(1);
  const auto some_of = [&](const std::vector<std::string>& pieces) {
    std::string text;
    for (auto count = random() % 6; count > 0; --count) text += pieces[random() % pieces.size()];
    return text;
  };
  for (int round = 0; round < 20000; ++round) {
    const std::string pattern =
        some_of({"a", "b", "/", "*", "*", "?", "[a-c]", "[!a]", "[^b/]", "[]a]", "[a-]"});
    const std::string text = some_of({"a", "b", "c", "/", "-", "]"});
    ASSERT_EQ(matches_windows_glob(pattern, text), fnmatch(pattern.c_str(), text.c_str(), 0) == 0)
        << pattern << " on " << text;
  }
}

TEST(WindowsGlob, TakesEitherSlash) {
  EXPECT_TRUE(matches_windows_glob(R"(C:\env\*.dll)", "C:/env/a.dll"));
  EXPECT_TRUE(matches_windows_glob("*/lib/*", R"(C:\lib\a.dll)"));
}

}  // namespace
}  // namespace ldwhy
