#include "knowledge/x86.hpp"

#include "support/text.hpp"

namespace ldwhy {
namespace {

// Source: `gcc --help=target` for x86-64. What follows -m or -mno-, and what follows -march= or -mtune=.
constexpr std::string_view kFeatures =
    "sse* ssse* avx* mmx* fma* f16c bmi* popcnt lzcnt aes pclmul sha sha512 xop rdrnd rdseed adx movbe cx16 "
    "xsave* gfni vaes vpclmulqdq amx* 3dnow* fpmath=* asm=intel red-zone";
constexpr std::string_view kProcessors =
    "x86-64* i[3456]86 pentium* prescott nocona core* nehalem westmere sandybridge ivybridge haswell "
    "broadwell skylake* cannonlake cascadelake cooperlake icelake* tigerlake rocketlake alderlake "
    "raptorlake sapphirerapids atom silvermont goldmont* intel k8* opteron* athlon* amdfam* barcelona "
    "bdver* btver* znver*";

// Source: the include folders of GCC and clang; sys/io.h is glibc's. The headers of rarer features
// are reached through x86intrin.h or immintrin.h.
constexpr std::string_view kX86Headers =
    "cpuid.h mm3dnow.h mm_malloc.h sys/io.h *mmintrin.h x86*intrin.h ia32intrin.h *avx*intrin.h amx*intrin.h "
    "bmi*intrin.h popcntintrin.h lzcntintrin.h fma*intrin.h f16cintrin.h sha*intrin.h";
constexpr std::string_view kOtherArchitecturesHeaders = "*intrin.h arm_neon.h arm_sve.h arm_acle.h altivec.h";

}  // namespace

bool is_x86_feature_option(std::string_view option) {
  if (option.starts_with("-march=") || option.starts_with("-mtune="))
    return matches_any_glob(kProcessors, option.substr(option.find('=') + 1));
  return option.starts_with("-m") &&
         matches_any_glob(kFeatures, option.substr(option.starts_with("-mno-") ? 5 : 2));
}

bool is_x86_option(std::string_view option) {
  return is_x86_feature_option(option) || matches_any_glob("-m32 -m64 -masm=*", option);
}

bool is_x86_header(std::string_view name) { return matches_any_glob(kX86Headers, name); }

bool is_architecture_header(std::string_view name) {
  return is_x86_header(name) || matches_any_glob(kOtherArchitecturesHeaders, name);
}

}  // namespace ldwhy
