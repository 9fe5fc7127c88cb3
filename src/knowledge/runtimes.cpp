#include "knowledge/runtimes.hpp"

#include <functional>

#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

// Source: the exports of each runtime, and its compiler's manual. The first row that matches counts.
constexpr auto kCompilerRuntimes = std::to_array<CompilerRuntime>({
    {"__asan_* __hwasan_* __lsan_* __msan_* __tsan_* __sanitizer_* __sancov_*", "a sanitizer's runtime",
     "-fsanitize=…", true},
    {"__ubsan_*", "UndefinedBehaviorSanitizer's runtime", "-fsanitize=undefined", true},
    {"__gcov_* llvm_gcda_* llvm_gcov_*", "the coverage runtime", "--coverage"},
    {"__llvm_profile_*", "LLVM's profiling runtime", "-fprofile-instr-generate"},
    {"__cudaRegisterLinkedBinary*", "the device link that -rdc=true requires", "nvcc -dlink"},
    {"__cudaRegister* __cudaUnregister* __cudaPush* __cudaPop*", "the CUDA runtime", "-lcudart"},
    {"_intel_fast_* __intel_* __svml_*", "the runtime of Intel's compiler", "-lirc -lsvml"},
    {"__kmpc_*", "LLVM's or Intel's OpenMP runtime", "-lomp"},
    {"GOMP_*", "libgomp", "-fopenmp"},
    {"_gfortran_*", "libgfortran", "-lgfortran"},
    {"__atomic_*", "libatomic", "-latomic"},
});

using enum SharedRuntime::Harm;

// Source: the exports of their builds in Debian, conda-forge and PyPI, and the messages that they print.
constexpr auto kSharedRuntimes = std::to_array<SharedRuntime>({
    {"OpenMP", "GOMP_parallel GOMP_parallel_start __kmpc_fork_call", "*", "", "", Threads, "OMP: Error #15"},
    {"BLAS", "dgemm_ cblas_dgemm", "*blas* *mkl* *blis*", "*mkl*", "cblas* gslcblas*", Calls},
    {"protobuf",
     "_ZN6google8protobuf14DescriptorPool14generated_poolEv "
     "_ZN6google8protobuf14DescriptorPool23internal_generated_poolEv "
     "_ZN6google8protobuf8internal13VerifyVersionEiiPKc",
     "*", "", "protobuf-lite*", Registries, "File already exists in database"},
    {"C++", "__cxa_throw", "*c++*", "", "", Objects},
    {"MPI", "MPI_Init", "*", "", "", Objects},
});

// Each import of a DLL names its provider, so copies do not mix. Only Intel's and LLVM's OpenMP look for one
// another, and end the process. vcomp140.dll and libgomp-1.dll lack this mark.
constexpr auto kWindowsRuntimes = std::to_array<SharedRuntime>({
    {"OpenMP", "__kmpc_fork_call", "*", "", "iompstubs*", Threads, "OMP: Error #15"},
});

// Source: their exports. Debian's libnode crashes in its constructors under the node of nodejs.org.
constexpr auto kHostRuntimes = std::to_array<HostRuntime>({
    {"node", "node_module_register", "npm", true},
    {"python", "Py_Initialize", "pip"},
    {"ruby", "ruby_init", "gem"},
    {"lua", "lua_newstate", "luarocks"},
    {"perl", "perl_alloc", "cpan"},
});

}  // namespace

std::span<const HostRuntime> host_runtimes() { return kHostRuntimes; }

const CompilerRuntime* compiler_runtime_of(std::string_view symbol) {
  const auto* found = std::ranges::find_if(
      kCompilerRuntimes, [&](const CompilerRuntime& row) { return matches_any_glob(row.symbols, symbol); });
  return found == kCompilerRuntimes.end() ? nullptr : found;
}

std::span<const SharedRuntime> shared_runtimes(bool is_windows) {
  if (is_windows) return kWindowsRuntimes;
  return kSharedRuntimes;
}

// Source: the Itanium C++ ABI.
bool belongs_to_cxx_runtime(std::string_view symbol) {
  return matches_any_glob("__cxa_* __gxx_* _Unwind_* _Zn[wa]* _Zd[la]*", symbol) ||
         (!name_path(symbol).parts.empty() && matches_any_glob("std __cxxabiv1", name_family(symbol)));
}

bool is_basic_cxx(std::string_view symbol) {
  return matches_any_glob(
      "__gxx_personality* __cxa_* operator?new* operator?delete* vtable?for?__cxxabiv1* std::cout std::cerr "
      "std::ios_base::Init*",
      readable(symbol));
}

// Source: glibc's _FORTIFY_SOURCE headers, and its NEWS for 2.38, which renames strtol and scanf.
bool is_glibc_substitute(std::string_view symbol) { return matches_any_glob("__*_chk __isoc23_*", symbol); }

// Source: glibc's NEWS for 2.34.
Strings former_homes_of(const NameSet& symbols) {
  Strings homes;
  for (const auto& [home, names] : {std::pair("libpthread", "pthread_* sem_* thrd_* mtx_* cnd_*"),
                                    {"libdl", "dl*"},
                                    {"librt", "aio_* clock_* mq_* shm_* timer_*"},
                                    {"libutil", "forkpty login_tty openpty"}}) {
    if (std::ranges::any_of(symbols, std::bind_front(matches_any_glob, names))) homes.emplace_back(home);
  }
  return homes;
}

std::string_view version_implied_by(std::string_view symbol) {
  return symbol.starts_with("__isoc23_") ? "GLIBC_2.38" : "";
}

}  // namespace ldwhy
