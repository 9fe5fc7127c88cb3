#include "knowledge/releases.hpp"

#include <array>

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

struct Step {
  std::string_view version;
  std::string_view release;
};

// Source: each library's version script.
constexpr auto kSeries = std::to_array<Step>({{"GLIBC_[0-9]* GLIBC_ABI_*", "libc.so.6"},
                                              {"GLIBCXX_* CXXABI_*", "libstdc++.so.6"},
                                              {"GCC_[0-9]*", "libgcc_s.so.1"},
                                              {"GFORTRAN_*", "libgfortran"},
                                              {"GOMP_* OMP_*", "libgomp.so.1"}});
// The versions without a number, which announce a feature. Source: glibc's NEWS.
constexpr auto kGlibcMarkers = std::to_array<Step>({{"GLIBC_ABI_DT_RELR", "2.36"},
                                                    {"GLIBC_ABI_DT_X86_64_PLT", "2.43"},
                                                    {"GLIBC_ABI_GNU_TLS", "2.43"},
                                                    {"GLIBC_ABI_GNU2_TLS", "2.43"}});

// Each GCC release, with the last version of each series that it has. Source: libstdc++'s ABI policy.
constexpr auto kLibstdcxx = std::to_array<Step>({{"3.4.19", "4.8"},
                                                 {"3.4.20", "4.9"},
                                                 {"3.4.21", "5"},
                                                 {"3.4.22", "6"},
                                                 {"3.4.23", "7.1"},
                                                 {"3.4.24", "7.2"},
                                                 {"3.4.25", "8"},
                                                 {"3.4.26", "9.1"},
                                                 {"3.4.27", "9.2"},
                                                 {"3.4.28", "9.3"},
                                                 {"3.4.29", "11"},
                                                 {"3.4.30", "12"},
                                                 {"3.4.31", "13.1"},
                                                 {"3.4.32", "13.2"},
                                                 {"3.4.33", "14"},
                                                 {"3.4.34", "15"}});
constexpr auto kCxxAbi = std::to_array<Step>({{"1.3.7", "4.8"},
                                              {"1.3.8", "4.9"},
                                              {"1.3.9", "5"},
                                              {"1.3.10", "6"},
                                              {"1.3.11", "7"},
                                              {"1.3.12", "9"},
                                              {"1.3.13", "11"},
                                              {"1.3.14", "13"},
                                              {"1.3.15", "14"}});

// Each distribution's releases, with their glibc. Source: their package lists.
constexpr auto kDebian =
    std::to_array<Step>({{"2.28", "10"}, {"2.31", "11"}, {"2.36", "12"}, {"2.41", "13"}});
constexpr auto kUbuntu =
    std::to_array<Step>({{"2.27", "18.04"}, {"2.31", "20.04"}, {"2.35", "22.04"}, {"2.39", "24.04"}});
constexpr auto kRedHat = std::to_array<Step>({{"2.17", "7"}, {"2.28", "8"}, {"2.34", "9"}, {"2.39", "10"}});

template <size_t N>
std::string first_with(const std::array<Step, N>& steps, std::string_view number, std::string_view product) {
  for (const Step& step : steps) {
    if (compare_naturally(number, step.version) <= 0) return format("{} {}", product, step.release);
  }
  return "";
}

std::string_view number_of(std::string_view version) { return version.substr(version.rfind('_') + 1); }

}  // namespace

std::string_view version_series(std::string_view version) {
  const size_t digit = version.find_first_of(kDigits);
  if (digit == std::string_view::npos) return {};
  const std::string_view series = version.substr(0, digit);
  return series.ends_with('_') ? series.substr(0, digit - 1) : series;
}

bool is_older_version(std::string_view one, std::string_view other) {
  const auto tells = [](std::string_view version) {
    return !version.starts_with("CXXABI") && !contains(version, "_ABI_");
  };
  return tells(one) != tells(other) ? tells(other) : compare_naturally(one, other) < 0;
}

std::string_view newest_in_series(const std::vector<std::string_view>& versions, std::string_view version) {
  std::string_view newest;
  const std::string_view series = version_series(version);
  for (const std::string_view offered : versions) {
    if (series.empty() || version_series(offered) != series) continue;
    if (compare_naturally(offered, newest) > 0) newest = offered;
  }
  return newest;
}

std::string_view runtime_with(std::string_view version) {
  const auto* row = std::ranges::find_if(
      kSeries, [&](const Step& series) { return matches_any_glob(series.version, version); });
  return row == kSeries.end() ? "" : row->release;
}

std::string release_that_introduced(std::string_view version) {
  if (const auto* marker = std::ranges::find(kGlibcMarkers, version, &Step::version);
      marker != kGlibcMarkers.end())
    return format("glibc {}", marker->release);
  const std::string_view series = version_series(version);
  const std::string_view number = number_of(version);
  if (series == "GLIBC") return format("glibc {}", number);
  if (series == "GLIBCXX") return first_with(kLibstdcxx, number, "GCC");
  if (series == "CXXABI") return first_with(kCxxAbi, number, "GCC");
  if (series == "GCC" || series == "GFORTRAN") return format("GCC {}", number);
  return "";
}

std::string distributions_with(std::string_view glibc_version) {
  if (version_series(glibc_version) != "GLIBC") return "";
  const std::string_view number = number_of(glibc_version);
  Strings names{first_with(kDebian, number, "Debian"), first_with(kUbuntu, number, "Ubuntu"),
                first_with(kRedHat, number, "RHEL")};
  std::erase(names, "");
  return list_of(names);
}

}  // namespace ldwhy
