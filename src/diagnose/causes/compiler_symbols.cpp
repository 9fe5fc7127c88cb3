#include "diagnose/causes/compiler_symbols.hpp"

#include "diagnose/wording.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

struct CompilerRuntime {
  std::string_view prefixes;
  std::string_view name;
  std::string_view cure;
};

constexpr auto kRuntimes = std::to_array<CompilerRuntime>({
    {"__asan_ __hwasan_ __msan_ __tsan_ __lsan_ __sanitizer_", "a sanitizer's runtime",
     "build it without -fsanitize, or link the program that opens it with the same -fsanitize or preload "
     "that runtime"},
    {"__ubsan_", "UndefinedBehaviorSanitizer's runtime",
     "link it with -fsanitize=undefined too, or build it without"},
    {"__gcov_ __llvm_profile_ llvm_gcda_ llvm_gcov_", "the coverage runtime",
     "link it with the coverage options that it was compiled with"},
    {"__cudaRegisterLinkedBinary", "the output of CUDA's device link",
     "add the nvcc -dlink step that -rdc=true requires (CUDA_RESOLVE_DEVICE_SYMBOLS in CMake)"},
    {"__cudaRegister __cudaUnregister __cudaPush __cudaPop", "the CUDA runtime",
     "link it with nvcc, or add -lcudart"},
    {"_intel_fast_ __intel_ __svml_", "the runtime of Intel's compiler",
     "link it with Intel's driver, or add -lirc and -lsvml"},
    {"__kmpc_", "LLVM's or Intel's OpenMP runtime",
     "link it with the compiler and the OpenMP option that it was compiled with"},
    {"GOMP_", "libgomp", "link it with -fopenmp"},
    {"_gfortran_", "libgfortran", "link it with gfortran, or add -lgfortran"},
    {"__atomic_", "libatomic", "link it with -latomic"},
});

}  // namespace

Explanation compiler_runtime_left_off(const Inquiry& inquiry, const Unresolved& open) {
  for (const CompilerRuntime& runtime : kRuntimes) {
    const auto is_of_runtime = [prefixes = tokens(runtime.prefixes)](std::string_view name) {
      return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
    };
    const OpenSymbols symbols =
        those_where(open.symbols, [&](const OpenSymbol& symbol) { return is_of_runtime(symbol.name()); });
    if (symbols.empty()) continue;
    // Where the runtime is loaded, it is too old.
    const auto has_runtime = [&](const LoadedObject* object) {
      return unless_damaged([&] {
        bool found = false;
        dynamic_of(*object).for_each_export(
            [&](std::string_view name, uint32_t) { found = found || is_of_runtime(name); });
        return found;
      });
    };
    if (std::ranges::any_of(inquiry.visible_to(open.user), has_runtime)) continue;
    Finding finding =
        inquiry.finding(Cause::Underlinked, open.user,
                        format("{} uses {} but is not linked to it", name_of(open.user), runtime.name));
    finding.confidence = Confidence::Likely;
    finding.root.append(" ").append(runtime.name);
    finding.symbols = listed(symbols);
    finding.evidence.push_back(format(
        "The compiler adds calls to names like {}, and nothing that is loaded has any.", symbols[0].name()));
    finding.fixes = {{std::string(runtime.cure)}};
    return finding;
  }
  return std::nullopt;
}

}  // namespace ldwhy
