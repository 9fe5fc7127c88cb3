#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The DLLs that Windows has, and where the others come from. Names may be in any case.
namespace ldwhy {

// Whether a new installation of Windows 10 or 11 has it in System32.
bool is_windows_library(std::string_view name);
// Whether the loader takes it from System32 without any search.
bool is_known_dll(std::string_view name);

// api-ms-* and ext-ms-*, which name contracts and not files.
bool is_api_set(std::string_view name);
// Whether Windows 10 or 11 has that contract.
bool is_known_api_set(std::string_view name);

// A DLL that Windows lacks, and that a product installs.
struct DllSource {
  enum class Kind : uint8_t {
    Unknown,
    VisualCpp,     // A Visual C++ redistributable.
    DebugRuntime,  // Only Visual Studio has it, and it may not be passed on.
    Mingw,         // The runtime of GCC for Windows.
    Cuda,          // CUDA's toolkit, cuDNN or TensorRT.
    GpuDriver,     // It comes with a graphics driver.
    Feature,       // A part of Windows that some editions lack.
    Product,
  };

  Kind kind = Kind::Unknown;
  std::string product{};  // "the Visual C++ 2015-2022 redistributable".
  std::string address{};  // Where it is downloaded.
  std::string winget{};   // Its identifier there.
  std::string wheel{};    // The requirement on PyPI that holds the file, if its maker has one.
  std::string conda{};    // The same on conda-forge.
  int cuda = 0;           // The major release of CUDA, if only one has this name.
};
// `machine` is as Binary::machine gives it.
DllSource source_of_dll(std::string_view name, std::string_view machine);
inline bool is_of_redistributable(std::string_view name) {
  return source_of_dll(name, "").kind == DllSource::Kind::VisualCpp;
}

}  // namespace ldwhy
