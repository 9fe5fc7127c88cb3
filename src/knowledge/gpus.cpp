#include "knowledge/gpus.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "support/text.hpp"

namespace ldwhy {
namespace {

// Source: the release history in NVIDIA's PTX ISA, and the targets of each ptxas from 11.7 to 13.5.
constexpr auto kArchitectures = std::to_array<GpuArchitecture>({
    {35, "Kepler", "K20, K40", "5.0", "11.8"},
    {37, "Kepler", "K80", "6.5", "11.8"},
    {50, "Maxwell", "GTX 750", "6.0", "12.9"},
    {52, "Maxwell", "M60, GTX 980", "6.5", "12.9"},
    {53, "Maxwell", "Jetson Nano", "7.0", "12.9", true},
    {60, "Pascal", "P100", "8.0", "12.9"},
    {61, "Pascal", "P40, GTX 1080", "8.0", "12.9"},
    {62, "Pascal", "Jetson TX2", "8.0", "12.9", true},
    {70, "Volta", "V100", "9.0", "12.9"},
    {72, "Volta", "Jetson Xavier", "9.1", "12.9", true},
    {75, "Turing", "T4, RTX 2080", "10.0", ""},
    {80, "Ampere", "A100, A30", "11.0", ""},
    {86, "Ampere", "A10, RTX 3090", "11.1", ""},
    {87, "Ampere", "Jetson Orin", "11.4", "", true},
    {88, "Ampere", "", "13.0", "", true},  // nvlink keeps it apart, as it does 87.
    {89, "Ada", "L4, L40S, RTX 4090", "11.8", ""},
    {90, "Hopper", "H100, H200", "11.8", ""},
    {100, "Blackwell", "B200, GB200", "12.8", ""},
    {101, "Blackwell", "Jetson Thor", "12.8", "12.9", true},  // CUDA 13 renamed it to 110.
    {103, "Blackwell", "B300, GB300", "12.9", ""},
    {107, "Rubin", "", "13.4", ""},
    {110, "Blackwell", "Jetson Thor", "13.0", "", true},
    {120, "Blackwell", "RTX 5090, RTX PRO 6000", "12.8", ""},
    {121, "Blackwell", "DGX Spark", "12.9", ""},
});

struct Products {
  unsigned capability;
  std::string_view brands;  // Each may stand before the model, in this order.
  std::string_view models;  // Globs, without spaces. One that is ambiguous alone includes its brand.
};
// Source: NVIDIA's two lists of compute capabilities, and the names and device numbers in the README of its
// open kernel modules. "RTX 6000" and "TITAN X" are left out, since each names several generations.
constexpr auto kProducts = std::to_array<Products>({
    {35, "quadro", "k20 k20[cmx] k20xm k40 k40[cm] k5200 k6000"},
    {35, "gtx", "780 gtxtitan titanblack titanz"},
    {37, "", "k80"},
    {50, "quadro", "k620 k620m k1200 k2200 m520 m1200 m[56]00m m[1-5]000m"},
    {50, "gtx", "750 850m 9[3-6]0m"},
    {52, "quadro", "m40 m60 m[2456]000 m2200"},
    {52, "gtx", "9[5-8]0 965m 9[78]0m gtxtitanx titanxmaxwell"},
    {53, "jetson tegra", "jetsonnano tx1 tegrax1"},
    {60, "quadro", "p100 gp100"},
    {61, "quadro", "p4 p40 p[456]00 p[56]20 p[1-6]000 p[2-5]200"},
    {61, "gtx", "10[5-8]0 gt1030 mx[123]50 titanxp titanxpascal"},
    {62, "jetson tegra", "tx2 tx2nx tegrax2"},
    {70, "quadro", "v100 v100s gv100 titanv"},
    {72, "jetson agx", "xavier xaviernx"},
    {75, "quadro", "t4 t4g t[456]00 t400e t550 t[12]000 t1200 quadrortx[3-6]000 rtx8000 titanrtx"},
    {75, "gtx", "16[356]0 mx[45]50 cmp[345]0hx"},
    {75, "rtx", "20[678]0"},
    {80, "", "a30 a100 a100d a800 ax800 a100pg509200 pg506232 pg509210"},
    {86, "", "a2 a10 a10[gm] a16 a40 mx570 mx570a cmp[79]0hx"},
    {86, "quadro rtx", "2050 30[5-9]0 a[45]00 a[1-6]000 a4000h a[45]500"},
    {87, "jetson agx", "orin orinnx orinnano"},
    {89, "", "l2 l4 l20 l40 l40s"},
    {89, "quadro rtx", "3050a 40[5-9]0 4090d 500ada [1-6]000ada 2000eada [34]500ada 5880 5880ada"},
    {89, "rtx", "a[2456]000ada"},  // No such product, but what many call it.
    {90, "", "h20 h203e h100 h200 h800 gh200"},
    {100, "", "b200 gb200"},
    {103, "", "b300 gb300"},
    {110, "jetson agx", "thor t[45]000"},
    {120, "rtx",
     "50[5-9]0 5090d 6000d [2456]000pro pro500 pro[1-6]000 pro4500 pro*0blackwell [2456]000blackwell"},
    {121, "", "gb10 spark gb10spark"},
});

// Words that never change the capability: the maker, the board, the memory, and a MIG or vGPU slice.
constexpr std::string_view kAsides =
    "nvidia geforce tesla grid dgx hgx gpu nvgpu generation edition laptop embedded server workstation with "
    "max q maxq design sff oem active lc ac v2 sxm sxm[0-9] pcie dgxs fhhl nvl nvl[0-9]* hbm[0-9] hbm[0-9]e "
    "mig [0-9]*gb [0-9][gcq] [0-9][0-9][gcq] [0-9][0-9][0-9]g";

// Source: the PTX ISA's release history and the toolkit's release notes, and for 13.5 its ptxas and what
// nvidia-smi prints. Only a driver calls itself 12.7.
constexpr auto kReleases = std::to_array<CudaRelease>({
    {"9.0", "6.0", "384"},  {"9.1", "6.1", "390"},  {"9.2", "6.2", "396"},  {"10.0", "6.3", "410"},
    {"10.1", "6.4", "418"}, {"10.2", "6.5", "440"}, {"11.0", "7.0", "450"}, {"11.1", "7.1", "455"},
    {"11.2", "7.2", "460"}, {"11.3", "7.3", "465"}, {"11.4", "7.4", "470"}, {"11.5", "7.5", "495"},
    {"11.6", "7.6", "510"}, {"11.7", "7.7", "515"}, {"11.8", "7.8", "520"}, {"12.0", "8.0", "525"},
    {"12.1", "8.1", "530"}, {"12.2", "8.2", "535"}, {"12.3", "8.3", "545"}, {"12.4", "8.4", "550"},
    {"12.5", "8.5", "555"}, {"12.6", "8.5", "560"}, {"12.7", "8.6", "565"}, {"12.8", "8.7", "570"},
    {"12.9", "8.8", "575"}, {"13.0", "9.0", "580"}, {"13.1", "9.1", "590"}, {"13.2", "9.2", "595"},
    {"13.3", "9.3", "610"}, {"13.4", "9.4", "615"}, {"13.5", "9.5", "620"},
});

// "rtx4070" for "NVIDIA GeForce RTX 4070 Ti SUPER". An unknown word stays, so that nothing matches.
std::string model_in(std::string_view name) {
  const std::string lower = lowercase(name);
  std::string model;
  for (const std::string_view word : tokens(lower, " \t-_.()")) {
    // As in 8xH100.
    const size_t count = model.empty() && matches_glob("[1-9]x*", word) ? 2 : 0;
    if (!matches_any_glob(kAsides, word.substr(count))) model += word.substr(count);
  }
  for (const std::string_view grade : {"super", "ti"}) {
    if (model.ends_with(grade)) model.erase(model.size() - grade.size());
  }
  return model;
}

bool is_among(const Products& products, std::string_view model) {
  for (const std::string_view brand : tokens(products.brands)) {
    if (matches_any_glob(products.models, model)) return true;
    if (model.starts_with(brand)) model.remove_prefix(brand.size());
  }
  return matches_any_glob(products.models, model);
}

}  // namespace

std::span<const GpuArchitecture> gpu_architectures() { return kArchitectures; }

const GpuArchitecture* find_gpu_architecture(unsigned capability) {
  const auto* found = std::ranges::find(kArchitectures, capability, &GpuArchitecture::capability);
  return found == kArchitectures.end() ? nullptr : found;
}

std::optional<unsigned> capability_of_product(std::string_view name) {
  // A list of GPUs is no product, though a glob might swallow all but its first.
  if (contains(name, ",") || !std::ranges::all_of(name, is_printable_ascii)) return std::nullopt;
  // nvidia-smi's table cuts a long name short, and half a word could be any.
  if (name.ends_with("...")) name = name.substr(0, name.find_last_of(" -") + 1);
  const std::string model = model_in(name);
  for (const Products& products : kProducts) {
    if (is_among(products, model)) return products.capability;
  }
  return std::nullopt;
}

std::span<const CudaRelease> cuda_releases() { return kReleases; }

// Source: NVIDIA's CUDA Compatibility. Before CUDA 11, each minor release needed its own driver. The
// drivers for Windows are numbered upwards from their branch, so only these two differ.
std::string_view oldest_driver_for(unsigned cuda_major, bool is_windows) {
  switch (cuda_major) {
    case 11: return is_windows ? "452.39" : "450.80.02";
    case 12: return is_windows ? "527.41" : "525";
    case 13: return "580";
    default: return "";
  }
}

}  // namespace ldwhy
