#pragma once

#include <string_view>
#include <vector>

// The CUDA builds that a framework's makers publish, and the code in each.
namespace ldwhy {

struct GpuBuild {
  std::string_view release;  // "2.7.1".
  std::string_view flavour;  // "cu128".
  std::string_view machine;  // As Binary::machine: "x86-64".
  std::string_view code;     // Of its main library, as nvcc names it: "sm_75 sm_80 sm_120 compute_120".
  bool is_default = false;   // PyPI has this flavour, without a local version.
  bool is_for_windows = false;
};

// By release, then by flavour, oldest first. `framework` is as Framework::name.
std::vector<GpuBuild> gpu_builds_of(std::string_view framework, bool is_windows = false);

// `python` is a version such as "3.11". True where either is unknown.
bool is_built_for_python(std::string_view framework, std::string_view release, std::string_view python);

}  // namespace ldwhy
