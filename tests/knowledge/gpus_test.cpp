#include "knowledge/gpus.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "support/text.hpp"

namespace ldwhy {
namespace {

void expect_capabilities(const std::vector<std::pair<std::string_view, unsigned>>& products) {
  for (const auto& [name, capability] : products) EXPECT_EQ(capability_of_product(name), capability) << name;
}

TEST(Gpus, KnowWhatTheDriverPrints) {
  expect_capabilities({
      {"Tesla K40m", 35},
      {"GeForce GTX TITAN X", 52},
      {"NVIDIA TITAN X (Pascal)", 61},
      {"Tesla V100-SXM2-16GB", 70},
      {"Quadro RTX 5000 with Max-Q Design", 75},
      {"GRID T4-16Q", 75},
      {"NVIDIA A100-SXM4-40GB MIG 1g.5gb", 80},
      {"NVIDIA A800 80GB PCIe", 80},
      {"NVIDIA RTX A2000 8GB Laptop GPU", 86},
      {"Orin (nvgpu)", 87},
      {"NVIDIA GeForce RTX 4070 Ti SUPER", 89},
      {"NVIDIA RTX 4000 SFF Ada Generation", 89},
      {"NVIDIA GH200 144G HBM3e", 90},
      {"NVIDIA H20-3e", 90},
      {"NVIDIA B300 SXM6 AC", 103},
      {"NVIDIA Thor", 110},
      {"NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", 120},
      {"NVIDIA GB10", 121},
  });
}

TEST(Gpus, KnowWhatPeopleType) {
  expect_capabilities({{"a100", 80},
                       {"4090", 89},
                       {"rtx3080ti", 86},
                       {"1080 Ti", 61},
                       {"a6000", 86},
                       {"rtx-6000-ada", 89},
                       {"A6000 Ada", 89},
                       {"dgx_spark", 121},
                       {"nvidia-tesla-t4", 75}});
}

TEST(Gpus, TellApartNamesThatAreAlike) {
  expect_capabilities({{"A10", 86},
                       {"A100", 80},
                       {"A1000", 86},
                       {"T400", 75},
                       {"T4000", 110},
                       {"RTX 2050", 86},
                       {"RTX 2060", 75},
                       {"RTX 3050", 86},
                       {"RTX 3050 A Laptop GPU", 89},
                       {"GTX 960", 52},
                       {"GTX 960M", 50},
                       {"Jetson Nano", 53},
                       {"Jetson Orin Nano", 87},
                       {"Quadro RTX 6000", 75},
                       {"RTX 6000D", 120}});
}

TEST(Gpus, DoNotGuess) {
  for (const char* name :
       {"RTX 6000", "RTX 5000", "RTX 4000", "RTX 4500", "6000", "TITAN X", "Titan", "Jetson", "Nano",
        "RTX 9090", "AMD A10", "A100 H100", "A100,80GB", "H100 NVL2,A10", "NVIDIA", "*", "", "ti", "86"})
    EXPECT_EQ(capability_of_product(name), std::nullopt) << name;
}

TEST(Gpus, ExamplesAreOfTheirArchitecture) {
  for (const GpuArchitecture& architecture : gpu_architectures()) {
    const unsigned today = architecture.capability == 101 ? 110 : architecture.capability;
    for (const std::string_view name : tokens(architecture.examples, ","))
      EXPECT_EQ(capability_of_product(name), today) << name;
  }
}

TEST(Gpus, ArchitecturesAreInOrder) {
  EXPECT_TRUE(std::ranges::is_sorted(gpu_architectures(), {}, &GpuArchitecture::capability));
  ASSERT_NE(find_gpu_architecture(70), nullptr);
  EXPECT_EQ(find_gpu_architecture(70)->last_cuda, "12.9");
  EXPECT_EQ(find_gpu_architecture(71), nullptr);
}

TEST(CudaReleases, AreOldestFirst) {
  const auto releases = cuda_releases();
  for (size_t i = 1; i < releases.size(); ++i) {
    EXPECT_LT(compare_naturally(releases[i - 1].release, releases[i].release), 0);
    EXPECT_LE(compare_naturally(releases[i - 1].ptx, releases[i].ptx), 0);
    EXPECT_LT(compare_naturally(releases[i - 1].driver, releases[i].driver), 0);
  }
}

TEST(CudaReleases, TheFirstDriverOfAMajorReleaseServesAllOfIt) {
  for (const CudaRelease& release : cuda_releases()) {
    const auto major = static_cast<unsigned>(parse_number(tokens(release.release, ".")[0]).value_or(0));
    if (major < 11 || !release.release.ends_with(".0")) continue;
    EXPECT_TRUE(oldest_driver_for(major, false).starts_with(release.driver)) << release.release;
  }
  EXPECT_EQ(oldest_driver_for(10, false), "");
  EXPECT_EQ(oldest_driver_for(99, false), "");
}

}  // namespace
}  // namespace ldwhy
