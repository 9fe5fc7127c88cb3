#pragma once

#include <array>

#include "port/facts.hpp"

namespace ldwhy::port {

// The warnings of clang that show a fault of width when only the 32-bit machine has them.
struct WidthWarning {
  std::string_view option;
  const Declared<Remedy()>* remedy;
};

inline constexpr auto kWidthWarnings = std::to_array<WidthWarning>({
    {"-Wshift-count-overflow", &remedy::shift_in_64_bits},
    {"-Wshift-overflow", &remedy::widen_constant},
    {"-Winteger-overflow", &remedy::widen_constant},
    {"-Wconstant-conversion", &remedy::keep_in_64_bits},
    {"-Wfortify-source", &remedy::take_size_with_sizeof},
});

// The warnings of -Wall and -Wextra that GCC gives too, and that code under an #if most often brings about.
struct SharedWarning {
  std::string_view name;
  std::string_view group;
};

inline constexpr auto kSharedWarnings = std::to_array<SharedWarning>({
    {"unused-variable", "-Wall"},
    {"unused-but-set-variable", "-Wall"},
    {"unused-function", "-Wall"},
    {"unused-label", "-Wall"},
    {"return-type", "-Wall"},
    {"sizeof-pointer-memaccess", "-Wall"},
    {"unused-parameter", "-Wextra"},
});

}  // namespace ldwhy::port
