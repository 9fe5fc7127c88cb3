#include "symbols/microsoft_names.hpp"

#include <gtest/gtest.h>

#include "symbols/demangle.hpp"
#include "symbols/difference.hpp"
#include "symbols/symbol_key.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kParse = "?parse@jit@@YAHPEBD@Z";

TEST(MicrosoftNames, ReadWithoutNoise) {
  EXPECT_EQ(readable(kParse), "jit::parse(char const*)");
  EXPECT_EQ(demangle(kParse), "int __cdecl jit::parse(char const*)");
  EXPECT_EQ(readable("?dim@Tensor@at@@QEBA_JXZ"), "at::Tensor::dim() const");
  EXPECT_EQ(
      readable("??0Error@c10@@QEAA@AEBV?$basic_string@DU?$char_traits@D@std@@V?$allocator@D@2@@std@@@Z"),
      "c10::Error::Error(std::string const&)");
  EXPECT_EQ(readable("?limit@Pool@@2HB"), "Pool::limit");
  EXPECT_EQ(readable("?hook@jit@@3P6AXH@ZEA"), "jit::hook");
  EXPECT_EQ(readable("?handler@@YAP6AXH@ZN@Z"), "handler(double)");
  EXPECT_EQ(qualified_name("??$data_ptr@M@TensorBase@at@@QEBAPEAMXZ"), "at::TensorBase::data_ptr");
  EXPECT_EQ(readable("?broken@"), "?broken@");
}

TEST(MicrosoftNames, HaveThePathOfTheirItaniumTwins) {
  using Pair = std::pair<std::string_view, std::string_view>;
  for (const auto& [microsoft, itanium] :
       {Pair{kParse, "_ZN3jit5parseEPKc"},
        {"??1Error@c10@@UEAA@XZ", "_ZN3c105ErrorD1Ev"},
        {"??_7Error@c10@@6B@", "_ZTVN3c105ErrorE"},
        {"??4Tensor@at@@QEAAAEAV01@AEBV01@@Z", "_ZN2at6TensoraSERKS0_"},
        {"??$data_ptr@M@TensorBase@at@@QEBAPEAMXZ", "_ZNK2at10TensorBase8data_ptrIfEEPT_v"}}) {
    EXPECT_EQ(name_path(microsoft).parts, name_path(itanium).parts) << microsoft;
    EXPECT_EQ(name_path(microsoft).ends_at_name, name_path(itanium).ends_at_name) << microsoft;
  }
  EXPECT_FALSE(symbol_key(kParse));
}

TEST(MicrosoftNames, DifferInKnownWays) {
  using enum Difference;
  const WantedName wanted(kParse);
  EXPECT_EQ(wanted.difference("?parse@jit@@YAHPEBD_N@Z"), Signature);
  EXPECT_EQ(wanted.difference("?parse@jit@@YAXPEBD@Z"), Signature);
  EXPECT_EQ(wanted.difference("?parse@v2@jit@@YAHPEBD@Z"), Namespace);
  EXPECT_EQ(wanted.difference("?print@jit@@YAHPEBD@Z"), Unrelated);
  EXPECT_EQ(wanted.difference("_ZN3jit5parseEPKc"), Compiler);
  EXPECT_EQ(WantedName("parse").difference("?parse@@YAHPEBD@Z"), Linkage);
  EXPECT_EQ(WantedName("?count@@3HA").difference("count"), Linkage);
  EXPECT_EQ(WantedName("parse").difference(kParse), Unrelated);
  for (const char* offered : {"parse", "_parse@12", "parse@8", "@parse@8", "parse@@8"})
    EXPECT_EQ(WantedName("_parse@8").difference(offered), Convention) << offered;
}

TEST(MicrosoftNames, ThatAreMadeToExpandOrRecurseStayAsTheyAre) {
  std::string by_parameters = "?f@@YAXPEAH";
  for (const char earlier : std::string_view("012345678"))
    by_parameters += "P6AX" + std::string(40, earlier) + "@Z";
  by_parameters += "@Z";
  std::string by_templates = "?$A@H@";
  for (int level = 0; level < 40; ++level) by_templates.insert(0, "?$A@V").append("@V1@V1@V1@@");
  by_templates = "?x@@3V" + by_templates + "@A";
  std::string pointers = "?x@@3";
  for (int level = 0; level < 100'000; ++level) pointers += "PA";
  for (const std::string& name : {by_parameters, by_templates, pointers + "HA"})
    EXPECT_EQ(readable(name), name);
  EXPECT_TRUE(readable(pointers.substr(0, 4085) + "HA") == "x");
}

}  // namespace
}  // namespace ldwhy
