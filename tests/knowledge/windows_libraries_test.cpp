#include "knowledge/windows_libraries.hpp"

#include <gtest/gtest.h>

#include "knowledge/library_names.hpp"

namespace ldwhy {
namespace {

using enum DllSource::Kind;

TEST(WindowsLibraries, HasWhatANewWindowsHasAndNoMore) {
  for (const char* name : {"KERNEL32.dll", "acledit.dll", "ucrtbase.dll", "msvcrt.dll", "WINSPOOL.DRV",
                           "bcryptprimitives.dll", "d3dcompiler_47.dll", "icuuc.dll", "ntoskrnl.exe"})
    EXPECT_TRUE(is_windows_library(name)) << name;
  for (const char* name : {"msvcp140.dll", "msvcr100.dll", "d3dx9_43.dll", "zlib1.dll", "log.dll", "32.dll",
                           "", "libwinpthread-1.dll", "acledit.dll\naclui.dll", "api-ms-win-crt-heap-l1"})
    EXPECT_FALSE(is_windows_library(name)) << name;
  EXPECT_TRUE(is_known_dll("User32.DLL"));
  EXPECT_FALSE(is_known_dll("version.dll"));
}

TEST(WindowsLibraries, KnowsContractsInAnyVersion) {
  EXPECT_TRUE(is_known_api_set("API-MS-WIN-CRT-runtime-l1-1-0.dll"));
  EXPECT_TRUE(is_known_api_set("api-ms-win-core-synch-l1-3-7.dll"));
  EXPECT_TRUE(is_api_set("api-ms-win-made-up-l1-1-0.dll"));
  EXPECT_FALSE(is_known_api_set("api-ms-win-made-up-l1-1-0.dll"));
  EXPECT_FALSE(is_known_api_set("api-ms-win-crt-runtime-l1.dll"));
  EXPECT_FALSE(is_api_set("api-client.dll"));
}

TEST(WindowsLibraries, NamesTheProductOfADll) {
  EXPECT_EQ(source_of_dll("MSVCP140_1.dll", "i386").address,
            "https://aka.ms/vs/17/release/vc_redist.x86.exe");
  EXPECT_EQ(source_of_dll("msvcr120.dll", "x86-64").winget, "Microsoft.VCRedist.2013.x64");
  for (const char* name : {"msvcp140d.dll", "vcruntime140_1d.dll", "ucrtbased.dll", "libomp140.x86_64.dll"})
    EXPECT_EQ(source_of_dll(name, "x86-64").kind, DebugRuntime) << name;
  EXPECT_EQ(source_of_dll("libgcc_s_seh-1.dll", "x86-64").kind, Mingw);
  EXPECT_EQ(source_of_dll("nvcuda.dll", "x86-64").kind, GpuDriver);
  EXPECT_EQ(source_of_dll("cudart64_110.dll", "x86-64").wheel, "nvidia-cuda-runtime-cu11");
  EXPECT_EQ(source_of_dll("cufft64_11.dll", "x86-64").wheel, "nvidia-cufft-cu12");
  EXPECT_EQ(source_of_dll("nvrtc64_120_0.dll", "x86-64").product, "the CUDA 12 toolkit");
  EXPECT_EQ(source_of_dll("cudart64_101.dll", "x86-64").product, "the CUDA 10.1 toolkit");
  for (const char* name : {"b.dll", "npp_plugin.dll", "msvcp140-0f2ea95580b32bcfc81c235d5751ce78.dll"})
    EXPECT_EQ(source_of_dll(name, "x86-64").kind, Unknown) << name;
}

TEST(WindowsLibraries, TellsVariantsOfOneLibrary) {
  using Pair = std::pair<const char*, const char*>;
  for (const auto& [one, other] : {Pair{"cudart64_110.dll", "CUDART64_12.DLL"},
                                   {"libssl-3-x64.dll", "libssl-1_1-x64.dll"},
                                   {"zlib1.dll", "zlib1-0f2ea95580b32bcfc81c235d5751ce78.dll"},
                                   {"python39.dll", "python311.dll"},
                                   {"opencv_world455.dll", "opencv_world4100.dll"}})
    EXPECT_EQ(library_stem(one), library_stem(other));
  for (const auto& [one, other] : {Pair{"vcruntime140.dll", "vcruntime140_1.dll"},
                                   {"libx264-164.dll", "libx265.dll"},
                                   {"cublas64_12.dll", "cublasLt64_12.dll"}})
    EXPECT_NE(library_stem(one), library_stem(other));
  EXPECT_TRUE(is_shared_library_name("_C.cp311-win_amd64.PYD"));
  EXPECT_TRUE(is_toolchain_runtime("MSVCP140.dll"));
  EXPECT_TRUE(is_toolchain_runtime("libstdc++-6.dll"));
  EXPECT_FALSE(is_toolchain_runtime("atomic.dll"));
}

}  // namespace
}  // namespace ldwhy
