#pragma once

#include <array>
#include <string_view>

namespace ldwhy::port {

// The warnings of clang that show a fault of width when only the 32-bit machine has them.
struct WidthWarning {
  std::string_view option;
  std::string_view fix;
};

inline constexpr std::string_view kWidenConstant =
    "write the constant with LL or ULL, and keep it in a 64-bit type";

inline constexpr auto kWidthWarnings = std::to_array<WidthWarning>({
    {"-Wshift-count-overflow", "shift a uint64_t: write 1ULL for 1UL"},
    {"-Wshift-overflow", kWidenConstant},
    {"-Winteger-overflow", kWidenConstant},
    {"-Wconstant-conversion", "keep the value in an int64_t or uint64_t"},
    {"-Wformat", "use the macros of <inttypes.h>, such as PRIu64, or %lld with a cast to long long"},
    {"-Wfortify-source", "take the size with sizeof, or use a fixed-width type"},
});

}  // namespace ldwhy::port
