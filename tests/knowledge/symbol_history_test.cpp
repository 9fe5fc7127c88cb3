#include "knowledge/symbol_history.hpp"

#include <gtest/gtest.h>

#include "support/errors.hpp"
#include "symbols/symbol_key.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kParseSchema = "_ZN5torch3jit17parseSchemaOrNameERKSs";
constexpr std::string_view kParseSchemaOfNewAbi =
    "_ZN5torch3jit17parseSchemaOrNameERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE";
constexpr std::string_view kParseSchemaWithFlag = "_ZN5torch3jit17parseSchemaOrNameERKSsb";
constexpr std::string_view kUndefinedTensor = "_ZN3c1019UndefinedTensorImpl10_singletonE";

// As "1.13.0 2.3.1", with "<" and ">" where it reaches an end of the table.
std::string range_of(const std::vector<std::string_view>& symbols) {
  const std::optional<BuiltFor> found = releases_exporting(symbols);
  if (!found) return "none";
  return (found->reaches_oldest ? "<" : found->releases.front()) + " " +
         (found->reaches_newest ? ">" : found->releases.back());
}

TEST(SymbolHistory, ListsItsReleasesInOrder) {
  const Strings releases = recorded_releases("torch");
  ASSERT_GE(releases.size(), 30);
  EXPECT_EQ(releases.front(), "1.13.0");
  EXPECT_TRUE(std::ranges::is_sorted(
      releases, [](const auto& one, const auto& other) { return compare_naturally(one, other) < 0; }));
  EXPECT_EQ(recorded_releases("numpy"), Strings());
}

TEST(SymbolHistory, DatesOneName) {
  const std::optional<BuiltFor> found = releases_exporting({kParseSchema});
  ASSERT_TRUE(found);
  EXPECT_EQ(found->host, "torch");
  EXPECT_EQ(found->releases, (Strings{"1.13.0", "1.13.1", "2.0.0", "2.0.1", "2.1.0", "2.1.1", "2.1.2",
                                      "2.2.0", "2.2.1", "2.2.2", "2.3.0", "2.3.1"}));
  EXPECT_TRUE(found->reaches_oldest);
  EXPECT_FALSE(found->reaches_newest);
}

TEST(SymbolHistory, TakesEitherStringAbiAndDemangledNames) {
  EXPECT_EQ(range_of({kParseSchemaOfNewAbi}), "< 2.3.1");
  EXPECT_EQ(range_of({"torch::jit::parseSchemaOrName(std::string const&)"}), "< 2.3.1");
  // PyPI's wheels changed their ABI in the middle of these.
  EXPECT_EQ(range_of({kParseSchemaWithFlag}), "2.4.0 >");
  EXPECT_EQ(range_of({"_ZNK3c104Type8repr_strB5cxx11Ev"}), range_of({"_ZNK3c104Type8repr_strEv"}));
}

TEST(SymbolHistory, KeepsTheReleasesThatHaveEveryName) {
  EXPECT_EQ(range_of({kUndefinedTensor}), "< >");
  EXPECT_EQ(range_of({kUndefinedTensor, kParseSchema, "malloc", "_ZN5torch7unknownEv"}), "< 2.3.1");
  EXPECT_EQ(range_of({kParseSchema, kParseSchemaWithFlag}), "none");
}

TEST(SymbolHistory, CountsTheHostsNamesOutsideItsNamespaces) {
  EXPECT_EQ(range_of({"THPVariableClass"}), "< >");
  EXPECT_EQ(range_of({"_ZN8pybind116detail11type_casterIN2at6TensorEvE4loadENS_6handleEb"}), "< >");
}

TEST(SymbolHistory, IgnoresWhatOtherLibrariesSupply) {
  EXPECT_EQ(range_of({}), "none");
  for (const char* symbol :
       {"", "_Z", "malloc", "_init", "PyLong_FromLong", "sgemm_", "cblas_sgemm", "vmsExp",
        "_ZNSt6vectorIlSaIlEE17_M_default_appendEm", "_ZTVN3fmt3v1012format_errorE",
        "_ZN6google8protobuf7MessageD0Ev", "pthreadpool_create", "cpuinfo_initialize"}) {
    EXPECT_EQ(range_of({symbol}), "none") << symbol;
  }
}

std::string little_endian(uint64_t value, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

// Releases 0 to 69, of which 1 and 69 have `run`.
std::string table_of_seventy() {
  std::string title = "engine";
  for (int release = 0; release < 70; ++release) title += " " + std::to_string(release);
  return "ldwhySH1" + little_endian(title.size(), 4) + little_endian(2, 4) + little_endian(1, 4) + title +
         std::string(9, '\x01') + little_endian(2, 8) + '\x20' + little_endian(*symbol_key("run"), 8) +
         little_endian(1, 2);
}

TEST(SymbolHistory, ReadsAnotherHostWithMoreReleasesThanAWordHasBits) {
  const std::string table = table_of_seventy();
  const std::optional<BuiltFor> found = releases_exporting({"run", "walk"}, table);
  ASSERT_TRUE(found);
  EXPECT_EQ(found->host, "engine");
  EXPECT_EQ(found->releases, (Strings{"1", "69"}));
  EXPECT_FALSE(found->reaches_oldest);
  EXPECT_TRUE(found->reaches_newest);
}

TEST(SymbolHistory, RejectsATableThatIsCutShort) {
  const std::string table = table_of_seventy();
  for (size_t size = 0; size < table.size(); ++size)
    EXPECT_THROW(releases_exporting({"run"}, table.substr(0, size)), FormatError) << size;
}

// If this fails, the keys have changed: make the table again with tools/make_symbol_history.py.
TEST(SymbolKey, IsThatOfTheTable) {
  EXPECT_EQ(symbol_key("a"), 0xaf63dc4c8601ec8c);
  EXPECT_EQ(symbol_key("_Z1fSt6vectorISsSaISsEERSo"), 0xdef31bf44a69545a);
  EXPECT_EQ(symbol_key("_Z1fSt3mapIiiSt4lessIiESaISt4pairIKiiEEESt10unique_ptrIiSt14default_deleteIiEE"),
            0xb8522f4c63130f57);
  EXPECT_EQ(symbol_key("_Z1fSt17basic_string_viewIcSt11char_traitsIcEESt8optionalIlE"), 0x8bb66df3b83382cd);
  EXPECT_EQ(symbol_key(kParseSchema.substr(0, 20)), std::nullopt);
}

}  // namespace
}  // namespace ldwhy
