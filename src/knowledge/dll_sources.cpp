#include <array>

#include "knowledge/library_names.hpp"
#include "knowledge/windows_libraries.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using enum DllSource::Kind;

struct Row {
  std::string_view names;  // Globs in lower case, without .dll.
  DllSource::Kind kind;
  std::string_view product;
  std::string_view address{};  // In this and the next, {} stands for x64, x86 or arm64.
  std::string_view winget{};
  std::string_view wheel{};
  std::string_view conda{};
};

constexpr std::string_view kOldRedistributables =
    "https://learn.microsoft.com/cpp/windows/latest-supported-vc-redist";
constexpr std::string_view kMsys = "https://www.msys2.org";
constexpr std::string_view kOneApi =
    "https://www.intel.com/content/www/us/en/developer/tools/oneapi/toolkits.html";
constexpr std::string_view kTensorRt = "https://developer.nvidia.com/tensorrt";
constexpr std::string_view kCudnn = "https://developer.nvidia.com/cudnn-archive";
constexpr std::string_view kOpenSsl = "https://wiki.openssl.org/index.php/Binaries";

// Source: each maker's list of redistributable files, and public reports of failed loads. The first row that
// matches counts.
constexpr auto kRows = std::to_array<Row>({
    {"ucrtbased msvcrtd msvc[mpr]*[0-9]d msvcp140d_* vcruntime140*d vcruntime140_threadsd concrt140d vcamp*d "
     "vccorlib*d vcomp*d mfc*[0-9]d mfc*[0-9]ud libomp140d.*",
     DebugRuntime, "Visual Studio's debug runtime"},
    // It lies in Visual Studio's debug_nonredist folder. /openmp:llvm links it, as in torch 2.4.0.
    {"libomp140.*", DebugRuntime, "Visual Studio's LLVM OpenMP runtime, which no redistributable has"},
    {"clang_rt.asan*", DebugRuntime, "the compiler's AddressSanitizer runtime"},
    {"vcruntime140 vcruntime140_1 vcruntime140_threads msvcp140 msvcp140_[12] msvcp140_atomic_wait "
     "msvcp140_codecvt_ids concrt140 vccorlib140 vcamp140",
     VisualCpp, "the Visual C++ 2015-2022 redistributable", "https://aka.ms/vs/17/release/vc_redist.{}.exe",
     "Microsoft.VCRedist.2015+.{}", "", "vc14_runtime"},
    {"vcomp140", VisualCpp, "the Visual C++ 2015-2022 redistributable",
     "https://aka.ms/vs/17/release/vc_redist.{}.exe", "Microsoft.VCRedist.2015+.{}", "", "vcomp14"},
    {"mfc140 mfc140u mfc140??? mfcm140 mfcm140u", VisualCpp, "the Visual C++ 2015-2022 redistributable",
     "https://aka.ms/vs/17/release/vc_redist.{}.exe", "Microsoft.VCRedist.2015+.{}"},
    {"*140_app vcruntime140_1_app msvcp140_[12]_app", Product,
     "the Visual C++ runtime for Store apps (VCLibs)"},
    {"msvc[pr]120 vcomp120 vcamp120 vccorlib120 mfc120* mfcm120*", VisualCpp,
     "the Visual C++ 2013 redistributable", "https://aka.ms/highdpimfc2013{}enu",
     "Microsoft.VCRedist.2013.{}"},
    {"msvc[pr]110 vcomp110 vcamp110 vccorlib110 atl110 mfc110* mfcm110*", VisualCpp,
     "the Visual C++ 2012 redistributable", kOldRedistributables, "Microsoft.VCRedist.2012.{}"},
    {"msvc[pr]100 vcomp100 atl100 mfc100* mfcm100*", VisualCpp, "the Visual C++ 2010 redistributable",
     kOldRedistributables, "Microsoft.VCRedist.2010.{}"},
    {"msvc[mpr]90 vcomp90 atl90 mfc90* mfcm90*", VisualCpp, "the Visual C++ 2008 redistributable",
     kOldRedistributables, "Microsoft.VCRedist.2008.{}"},
    {"msvc[mpr]80 vcomp atl80 mfc80* mfcm80*", VisualCpp, "the Visual C++ 2005 redistributable",
     kOldRedistributables, "Microsoft.VCRedist.2005.{}"},
    {"msvc[pr]7[01] mfc7[01]*", Product, "Visual C++ .NET, whose runtime each program must bring"},

    {"libstdc++-6", Mingw, "mingw-w64's C++ runtime", kMsys, "", "", "libstdcxx"},
    {"libgcc_s_*-1", Mingw, "mingw-w64's GCC runtime", kMsys, "", "", "libgcc"},
    {"libwinpthread-1", Mingw, "mingw-w64's threads runtime", kMsys, "", "", "libwinpthread"},
    {"libgomp-1", Mingw, "mingw-w64's OpenMP runtime", kMsys, "", "", "libgomp"},
    {"libgfortran-5", Mingw, "mingw-w64's Fortran runtime", kMsys, "", "", "libgfortran5"},
    {"libgfortran-? libquadmath-0", Mingw, "mingw-w64's Fortran runtime", kMsys},
    {"libatomic-1 libssp-0 libmcfgthread-?", Mingw, "mingw-w64's GCC runtime", kMsys},
    {"libc++ libunwind", Mingw, "llvm-mingw's C++ runtime", "https://github.com/mstorsjo/llvm-mingw"},
    {"cygwin1 cyggcc_s* cygstdc++-6", Product, "Cygwin", "https://www.cygwin.com"},
    {"msys-2.0 msys-gcc_s* msys-stdc++-6", Product, "MSYS2", kMsys, "MSYS2.MSYS2"},

    {"nvcuda nvml nvapi nvapi64 nvcuvid nvencodeapi nvencodeapi64 nvofapi64 nvoptix nvfatbinaryloader",
     GpuDriver, "NVIDIA's driver", "https://www.nvidia.com/drivers"},
    {"amdhip64 amdhip64_? amd_comgr* amfrt64 atiadlxx", GpuDriver, "AMD's graphics driver",
     "https://www.amd.com/en/support"},
    {"ze_loader", GpuDriver, "Intel's graphics driver",
     "https://www.intel.com/content/www/us/en/download-center"},
    {"opencl", GpuDriver, "a graphics driver with OpenCL", "", "", "", "khronos-opencl-icd-loader"},
    {"vulkan-1", GpuDriver, "a graphics driver with Vulkan", "https://vulkan.lunarg.com/sdk/home",
     "KhronosGroup.VulkanRT", "", "libvulkan-loader"},
    // One name serves every release of CUDA, so no one wheel is right.
    {"cudnn*64_9", Cuda, "cuDNN 9", kCudnn, "", "", "cudnn=9"},
    {"cudnn*64_8", Cuda, "cuDNN 8", kCudnn, "", "", "cudnn=8"},
    {"cudnn64_7", Cuda, "cuDNN 7", kCudnn, "", "", "cudnn=7"},
    {"cudnn64_?", Cuda, "cuDNN", kCudnn},
    {"nvinfer*_10 nvonnxparser_10", Cuda, "TensorRT 10", kTensorRt},
    {"nvinfer* nvonnxparser* nvparsers", Cuda, "TensorRT", kTensorRt},
    {"cutensor cutensormg", Cuda, "cuTENSOR", "https://developer.nvidia.com/cutensor", "", "", "cutensor"},
    {"nvtoolsext64_1", Cuda, "NVTX, of CUDA 11 or older", "https://developer.nvidia.com/cuda-toolkit-archive",
     "", "nvidia-nvtx-cu11"},
    {"hipblas* rocblas hiprtc* rocsolver rocsparse", Product, "AMD's HIP SDK",
     "https://www.amd.com/en/developer/resources/rocm-hub/hip-sdk.html"},

    {"mf mfplat mfreadwrite mfcore mfplay mfsensorgroup mfmediaengine evr wmvcore", Feature,
     "Media Foundation (the Media Feature Pack on N editions, the feature Server-Media-Foundation on Server)",
     "https://support.microsoft.com/help/3145500"},
    {"wlanapi", Feature, "the Wireless LAN Service, a feature that Windows Server leaves off"},
    {"opengl32 glu32 avicap32 avifil32 msvfw32 msacm32 dsound ddraw", Feature,
     "Windows' desktop, which Server Core and Nano Server leave out in part"},
    {"mqrt", Feature, "Message Queuing, an optional feature of Windows"},
    {"d3d1[012]*sdklayers dxgidebug", Feature, "Graphics Tools, an optional feature of Windows"},
    {"d3dx9_?? d3dx1[01]_?? d3dx10 d3dcompiler_3? d3dcompiler_4[0-3] d3dcsx_4? xinput1_[123] xaudio2_[0-7] "
     "x3daudio1_? xapofx1_?",
     Product, "the DirectX End-User Runtime", "https://www.microsoft.com/download/details.aspx?id=35",
     "Microsoft.DirectX"},
    {"msmpi", Product, "Microsoft MPI", "https://learn.microsoft.com/message-passing-interface/microsoft-mpi",
     "Microsoft.msmpi", "", "msmpi"},
    {"webview2loader", Product, "the WebView2 SDK", "https://www.nuget.org/packages/Microsoft.Web.WebView2"},

    {"libiomp5md", Product, "Intel's OpenMP runtime", kOneApi, "", "intel-openmp", "intel-openmp"},
    {"libomp", Product, "LLVM's OpenMP runtime", "https://releases.llvm.org", "", "", "llvm-openmp"},
    {"mkl_*.2", Product, "Intel's MKL of 2022 to 2025", kOneApi, "", "mkl>=2022,<2026", "mkl>=2022,<2026"},
    {"mkl_*.1", Product, "Intel's MKL 2021", kOneApi, "", "mkl==2021.*", "mkl=2021"},
    {"mkl_*.?", Product, "Intel's MKL", kOneApi, "", "mkl", "mkl"},
    {"mkl_rt mkl_core mkl_intel_thread mkl_sequential", Product, "Intel's MKL 2020 or older", kOneApi, "",
     "mkl<2021", "mkl<2021"},
    {"tbb12 tbbmalloc tbbmalloc_proxy", Product, "Intel's oneTBB", kOneApi, "", "tbb", "tbb"},
    {"tbb", Product, "Intel's TBB 2020 or older", kOneApi, "", "tbb<2021", "tbb<2021"},
    {"libifcoremd libifportmd", Product, "Intel's Fortran runtime", kOneApi, "", "intel-fortran-rt",
     "intel-fortran-rt"},
    {"libmmd svml_dispmd libirngmd", Product, "the runtime of Intel's compilers", kOneApi, "",
     "intel-cmplr-lib-rt", "intel-cmplr-lib-rt"},
    {"sycl sycl?", Product, "Intel's SYCL runtime", kOneApi, "", "intel-sycl-rt"},
    {"impi", Product, "Intel MPI", kOneApi, "", "impi-rt", "impi_rt"},

    {"zlibwapi", Product, "zlib's WINAPI build, which cuDNN 8.3 to 8.9 load", "", "", "", "libzlib-wapi"},
    {"libssl-3* libcrypto-3*", Product, "OpenSSL 3", kOpenSsl, "", "", "openssl=3"},
    {"libssl-1_1* libcrypto-1_1*", Product, "OpenSSL 1.1", kOpenSsl, "", "", "openssl=1.1.1"},
    {"libeay32 ssleay32", Product, "OpenSSL 1.0", kOpenSsl},
    {"avcodec-* avformat-* avutil-* avfilter-* avdevice-* swscale-* swresample-*", Product,
     "a shared build of FFmpeg", "https://ffmpeg.org/download.html", "", "", "ffmpeg"},
    {"uv", Product, "libuv", "", "", "", "libuv"},
    {"libopenblas openblas", Product, "OpenBLAS", "https://github.com/OpenMathLib/OpenBLAS/releases"},
    {"onnxruntime", Product, "ONNX Runtime", "https://github.com/microsoft/onnxruntime/releases"},
    {"libcairo-2 libgobject-2.0-0 libglib-2.0-0 libpango*-1.0-0", Product,
     "GTK's libraries, as MSYS2 builds them", kMsys},
    {"wpcap packet", Product, "Npcap", "https://npcap.com"},
    {"libusb-1.0", Product, "libusb", "https://libusb.info", "", "", "libusb"},
    {"openal32", Product, "OpenAL", "https://www.openal.org/downloads"},
    {"jvm jawt", Product, "a Java runtime", "https://adoptium.net", "", "", "openjdk"},
    {"libpq", Product, "PostgreSQL's client", "https://www.postgresql.org/download/windows", "", "", "libpq"},
    {"libmysql", Product, "MySQL's client", "https://dev.mysql.com/downloads"},
    {"oci", Product, "Oracle Instant Client",
     "https://www.oracle.com/database/technologies/instant-client.html"},
    {"db2cli64 db2app64", Product, "IBM's Db2 driver (clidriver)"},
    {"sapnwrfc", Product, "SAP's NetWeaver RFC SDK"},
    {"pywintypes3* pythoncom3*", Product, "pywin32", "", "", "pywin32", "pywin32"},
});

// The number in a name is the library's own, and not always CUDA's.
struct CudaPart {
  std::string_view stems;
  std::string_view wheel;  // After nvidia-.
  std::string_view conda;  // From CUDA 12 on.
  // The names' numbers under CUDA 11, 12 and 13.
  std::array<std::string_view, 3> numbers{"11", "12", "13"};
};

// Source: the files in NVIDIA's wheels for Windows.
constexpr auto kCudaParts = std::to_array<CudaPart>({
    {"cudart", "cuda-runtime", "cuda-cudart", {"110", "12", "13"}},
    {"cublas cublaslt nvblas", "cublas", "libcublas"},
    {"cufft cufftw", "cufft", "libcufft", {"10", "11", "12"}},
    {"curand", "curand", "libcurand", {"10", "10", "10"}},
    {"cusolver cusolvermg", "cusolver", "libcusolver", {"11", "11", "12"}},
    {"cusparse", "cusparse", "libcusparse", {"11", "12", "12"}},
    {"nvrtc", "cuda-nvrtc", "cuda-nvrtc", {"112", "120", "130"}},
    {"nvrtc-builtins", "cuda-nvrtc", "cuda-nvrtc", {"11?", "12?", "13?"}},
    {"nvjitlink", "nvjitlink", "libnvjitlink", {"", "120", "130"}},
    {"nvjpeg", "nvjpeg", "libnvjpeg"},
    {"npp*", "npp", "libnpp"},
    {"cupti", "cuda-cupti", "cuda-cupti", {"202[0-2].[0-3]*", "202[34].*", "2025.[3-9]*"}},
});

DllSource source_in_cuda(std::string_view name) {
  const std::string stem = library_stem(std::string(name) + ".dll");
  const auto* part = std::ranges::find_if(
      kCudaParts, [&](const CudaPart& row) { return matches_any_glob(row.stems, stem); });
  const auto words = split(name, "_");
  if (part == kCudaParts.end() || words.size() < 2 || words[1].empty() || !is_digit(words[1][0])) return {};
  Strings releases;
  for (size_t i = 0; i < part->numbers.size(); ++i) {
    if (matches_glob(part->numbers[i], words[1])) releases.push_back(std::to_string(11 + i));
  }
  DllSource source{Cuda, "the CUDA toolkit", "https://developer.nvidia.com/cuda-toolkit-archive"};
  // cudart64_102.dll is of CUDA 10.2.
  if (stem == "cudart" && releases.empty() && words[1].size() > 1 && parse_number(words[1]) > 50U) {
    const std::string release = std::string(words[1]).insert(words[1].size() - 1, ".");
    source.product = "the CUDA " + release + " toolkit";
    source.conda = "cudatoolkit=" + release;
    source.cuda = static_cast<int>(parse_number(words[1]).value_or(0) / 10);
  }
  if (releases.empty() || releases.size() == part->numbers.size()) return source;
  source.product = "the CUDA " + join(releases, " or ") + " toolkit";
  if (releases.size() == 1) source.cuda = static_cast<int>(parse_number(releases[0]).value_or(0));
  // Where two releases share a name, either's file satisfies the loader.
  const std::string release = has(releases, "12") ? "12" : releases[0];
  // From CUDA 13 on the wheels have no suffix, and a package's release starts with the number in the name.
  const std::string number(words[1].substr(0, 2));
  const bool is_pinned = stem != "cupti";
  source.wheel = "nvidia-" + std::string(part->wheel) +
                 (release != "13" ? "-cu" + release
                  : is_pinned     ? "==" + number + ".*"
                                  : "");
  source.conda =
      release == "11" ? "cudatoolkit=11" : std::string(part->conda) + '=' + (is_pinned ? number : release);
  return source;
}

}  // namespace

DllSource source_of_dll(std::string_view name, std::string_view machine) {
  std::string bare = lowercase(base_name(name));
  // A wheel's private copy comes with that wheel alone.
  if (!bare.ends_with(".dll") || has_hashed_name(bare)) return {};
  bare.resize(bare.size() - 4);
  const auto* row =
      std::ranges::find_if(kRows, [&](const Row& one) { return matches_any_glob(one.names, bare); });
  if (row == kRows.end()) return source_in_cuda(bare);
  const std::string_view cpu = machine == "i386" ? "x86" : machine == "aarch64" ? "arm64" : "x64";
  DllSource source{row->kind,
                   std::string(row->product),
                   replace_all(row->address, "{}", cpu),
                   replace_all(row->winget, "{}", cpu),
                   std::string(row->wheel),
                   std::string(row->conda)};
  // Only the newest redistributable is made for ARM.
  if (cpu == "arm64" && source.kind == VisualCpp && !contains(bare, "140")) {
    source.address = kOldRedistributables;
    source.winget.clear();
  }
  return source;
}

}  // namespace ldwhy
