#include "python/source.hpp"

#include <gtest/gtest.h>

#include "files/memory_tree.hpp"
#include "python/windows/import_trace.hpp"
#include "python/windows/value.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// The kinds of all that the source does on Windows.
std::vector<ImportEvent::Kind> events_of(const std::string& source) {
  MemoryTree files;
  files.add_file("/site-packages/a/__init__.py", "import os\nhere = os.path.dirname(__file__)\n" + source);
  const TargetSystem system(files, {.variables = {}, .cpu_level = "", .is_elsewhere = true});
  const ImportTracer tracer(system);
  std::vector<ImportEvent::Kind> kinds;
  for (const ImportEvent& event :
       tracer.trace({.is_windows = true}, {{"/site-packages/a/__init__.py"}}).events)
    kinds.push_back(event.kind);
  return kinds;
}

std::string repeated(const std::string& text, size_t count) { return join(Strings(count, text), ""); }

constexpr std::array kGivesUp{ImportEvent::Kind::AddsUnknownFolder};

TEST(PythonSource, AStringThatEachLineDoublesBecomesUnknown) {
  std::string source = "a0 = 'a'\n";
  for (int i = 0; i < 20; ++i) source += format("a{0} = a{1} + a{1}\n", i + 1, i);
  const PythonNames names = read_python_source(source, {}).names;
  EXPECT_EQ(names.at("a3").text, "aaaaaaaa");
  EXPECT_EQ(names.at("a20").kind, PythonValue::Kind::Unknown);
}

TEST(PythonSource, AnEmptyKeywordStandsForNoArgument) {
  EXPECT_TRUE(std::ranges::equal(events_of("os.add_dll_directory(os.path.join(''=here))"), kGivesUp));
}

TEST(PythonSource, LargeValuesUseUpTheSteps) {
  const std::string list = "l = ['" + repeated("a", 30'000) + "']\n" + repeated("l += l\n", 6);
  EXPECT_TRUE(events_of(list).empty());
  EXPECT_TRUE(std::ranges::equal(events_of(list + "m = [l for x in l for y in l]"), kGivesUp));
  EXPECT_TRUE(std::ranges::equal(
      events_of(list + "m = [l]\n" + repeated("m = m + m\n", 9) + "filter(None, m)"), kGivesUp));
}

TEST(PythonSource, OnlyTheLengthOfItsResultLimitsAReplacement) {
  const auto replaced = [](const std::string& text) {
    return python::call_string_method(text, "replace",
                                      {{python::text_value("a"), python::text_value(repeated("b", 10'000))}});
  };
  EXPECT_EQ(replaced("a" + repeated("c", 20'000)).text.size(), 30'000U);
  EXPECT_FALSE(replaced(repeated("a", 10'000)).is_text());
}

TEST(PythonSource, TextThatIsTooLongForAPathIsNone) {
  const std::string path = "here + '" + repeated("/.", 3000) + "'";
  EXPECT_TRUE(std::ranges::equal(events_of("os.add_dll_directory(os.path.abspath(" + path + "))"), kGivesUp));
}

}  // namespace
}  // namespace ldwhy
