#include "knowledge/gpu_builds.hpp"

#include <array>

#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kSm37To86 = "sm_37 sm_50 sm_60 sm_70 sm_75 sm_80 sm_86";
constexpr std::string_view kSm37To90 = "sm_37 sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90";
constexpr std::string_view kSm50To90 = "sm_50 sm_60 sm_70 sm_75 sm_80 sm_86 sm_90";
constexpr std::string_view kSm70To120 = "sm_70 sm_75 sm_80 sm_86 sm_90 sm_100 sm_120";
constexpr std::string_view kSm70To120Ptx = "sm_70 sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120";
constexpr std::string_view kSm75To120 = "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120";
constexpr std::string_view kSm75To120Ptx = "sm_75 sm_80 sm_86 sm_90 sm_100 sm_120 compute_120";
constexpr std::string_view kArm80To90 = "sm_80 sm_90";
constexpr std::string_view kArm90To120 = "sm_90 sm_100 sm_120";
constexpr std::string_view kArm80To120 = "sm_80 sm_90 sm_100 sm_120";
constexpr std::string_view kArmWithThor = "sm_80 sm_90 sm_100 sm_110 sm_120";
constexpr std::string_view kArmWithThorPtx = "sm_80 sm_90 sm_100 sm_110 sm_120 compute_120";

enum class OnPypi : char { kNeither, kX86, kBoth };
using enum OnPypi;

struct Flavour {
  std::string_view release;  // The last of its series.
  std::string_view name;
  std::string_view x86_code;
  std::string_view arm_code{};  // Empty if no build is known.
  OnPypi on_pypi = kNeither;
};
// Source: for PyPI's flavours, the wheels themselves. For the others, pytorch/builder's release branches up
// to 2.5, and then the matrices in PyTorch's RELEASE.md, test-infra and torch/cuda/__init__.py. The last
// also lists flavours that are no longer published, so from 2.15 on only those seen in use are here.
constexpr auto kTorch = std::to_array<Flavour>({
    {"1.13.1", "cu116", kSm37To86},
    {"1.13.1", "cu117", kSm37To86, "", kX86},
    {"2.0.1", "cu117", kSm37To86, "", kX86},
    {"2.0.1", "cu118", kSm37To90},
    {"2.1.2", "cu118", kSm37To90},
    {"2.1.2", "cu121", kSm50To90, "", kX86},
    {"2.2.2", "cu118", kSm37To90},
    {"2.2.2", "cu121", kSm50To90, "", kX86},
    {"2.3.1", "cu118", kSm37To90},
    {"2.3.1", "cu121", kSm50To90, "", kX86},
    {"2.4.1", "cu118", kSm37To90},
    {"2.4.1", "cu121", kSm50To90, "", kX86},
    {"2.4.1", "cu124", kSm50To90},
    {"2.5.1", "cu118", kSm37To90},
    {"2.5.1", "cu121", kSm50To90},
    {"2.5.1", "cu124", kSm50To90, "", kX86},
    {"2.6.0", "cu118", kSm37To90},
    {"2.6.0", "cu124", kSm50To90, "", kX86},
    {"2.6.0", "cu126", kSm50To90},
    {"2.7.1", "cu118", kSm37To90},
    {"2.7.1", "cu126", kSm50To90, "", kX86},
    {"2.7.1", "cu128", kSm75To120Ptx, kArm90To120},
    {"2.8.0", "cu126", kSm50To90},
    {"2.8.0", "cu128", kSm70To120, "", kX86},
    {"2.8.0", "cu129", kSm70To120Ptx, kArm90To120},
    {"2.9.1", "cu126", kSm50To90, kArm80To90},
    {"2.9.1", "cu128", kSm70To120, kArm80To120, kX86},
    {"2.9.1", "cu130", kSm75To120Ptx, kArmWithThorPtx},
    {"2.10.0", "cu126", kSm50To90, kArm80To90},
    {"2.10.0", "cu128", kSm70To120, kArm80To120, kX86},
    {"2.10.0", "cu130", kSm75To120Ptx, kArmWithThorPtx},
    {"2.11.0", "cu126", kSm50To90, kArm80To90},
    {"2.11.0", "cu128", kSm75To120, kArm80To120},
    {"2.11.0", "cu130", kSm75To120, kArmWithThor, kBoth},
    {"2.12.1", "cu126", kSm50To90, kArm80To90},
    {"2.12.1", "cu130", kSm75To120, kArmWithThor, kBoth},
    {"2.12.1", "cu132", kSm75To120, kArmWithThor},
    {"2.13.0", "cu126", kSm50To90, kArm80To90},
    {"2.13.0", "cu130", kSm75To120, kArmWithThor, kBoth},
    {"2.13.0", "cu132", kSm75To120, kArmWithThor},
    {"2.14.1", "cu126", kSm50To90, kArm80To90},
    {"2.14.1", "cu130", kSm75To120, kArmWithThor, kBoth},
    {"2.14.1", "cu132", kSm75To120, kArmWithThor},
    {"2.15.0", "cu132", kSm75To120, kArmWithThor, kBoth},
    {"2.15.0", "cu134", kSm75To120, kArmWithThor},
    {"2.16.0", "cu132", kSm75To120, kArmWithThor, kBoth},
});

// The releases, and their oldest and newest Python. Source: the names of the wheels on PyPI.
constexpr auto kTorchPythons = std::to_array<std::array<std::string_view, 3>>({
    {"1.13.*", "3.7", "3.11"},
    {"2.[01].*", "3.8", "3.11"},
    {"2.[234].*", "3.8", "3.12"},
    {"2.[5678].*", "3.9", "3.13"},
    {"2.9.* 2.1[0-4].*", "3.10", "3.14"},
    {"2.1[56].*", "3.11", "3.15"},
});

}  // namespace

bool is_built_for_python(std::string_view framework, std::string_view release, std::string_view python) {
  if (framework != "torch" || python.empty()) return true;
  if (python.ends_with('t')) python.remove_suffix(1);
  for (const auto& [releases, oldest, newest] : kTorchPythons) {
    if (matches_any_glob(releases, release))
      return compare_naturally(python, oldest) >= 0 && compare_naturally(python, newest) <= 0;
  }
  return true;
}

std::vector<GpuBuild> gpu_builds_of(std::string_view framework, bool is_windows) {
  std::vector<GpuBuild> builds;
  if (framework != "torch") return builds;
  for (const auto& [release, name, x86_code, arm_code, on_pypi] : kTorch) {
    // PyPI's build for Windows has no CUDA. The others are taken to have the code of those for Linux.
    builds.push_back({release, name, "x86-64", x86_code, on_pypi != kNeither && !is_windows, is_windows});
    if (!arm_code.empty() && !is_windows)
      builds.push_back({release, name, "aarch64", arm_code, on_pypi == kBoth});
  }
  return builds;
}

}  // namespace ldwhy
