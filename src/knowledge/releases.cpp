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
                                                 {"3.4.34", "15"},
                                                 {"3.4.35", "16"}});
constexpr auto kCxxAbi = std::to_array<Step>({{"1.3.7", "4.8"},
                                              {"1.3.8", "4.9"},
                                              {"1.3.9", "5"},
                                              {"1.3.10", "6"},
                                              {"1.3.11", "7"},
                                              {"1.3.12", "9"},
                                              {"1.3.13", "11"},
                                              {"1.3.14", "13"},
                                              {"1.3.15", "14"},
                                              {"1.3.17", "16"}});

constexpr std::string_view kDebianMachines = "x86-64 i386 aarch64 arm ppc64le s390x";
constexpr std::string_view kUbuntuMachines = "x86-64 aarch64 arm ppc64le riscv64 s390x";
constexpr std::string_view kRedHatMachines = "x86-64 aarch64 ppc64le s390x";
constexpr std::string_view kAmazonMachines = "x86-64 aarch64";

// Source: github.com/mayeut/pep600_compliance, which records the versions in each system's container image.
// Where machines differ because a version exists only on some, the newest stands for all.
constexpr auto kSystems = std::to_array<SystemRelease>({
    {"Debian", "10", "debian", "GLIBC_2.28 GLIBCXX_3.4.25 CXXABI_1.3.11 GCC_7.0.0 ZLIB_1.2.9",
     kDebianMachines},
    {"Debian", "11", "debian", "GLIBC_2.31 GLIBCXX_3.4.28 CXXABI_1.3.12 GCC_7.0.0 ZLIB_1.2.9",
     kDebianMachines},
    {"Debian", "12", "debian", "GLIBC_2.36 GLIBCXX_3.4.30 CXXABI_1.3.13 GCC_12.0.0 ZLIB_1.2.12",
     kDebianMachines},
    {"Debian", "13", "debian", "GLIBC_2.41 GLIBCXX_3.4.33 CXXABI_1.3.15 GCC_14.0.0 ZLIB_1.2.12",
     "x86-64 i386 aarch64 arm ppc64le riscv64 s390x"},
    {"Ubuntu", "18.04", "ubuntu", "GLIBC_2.27 GLIBCXX_3.4.25 CXXABI_1.3.11 GCC_7.0.0 ZLIB_1.2.9",
     kDebianMachines},
    {"Ubuntu", "20.04", "ubuntu", "GLIBC_2.31 GLIBCXX_3.4.28 CXXABI_1.3.12 GCC_7.0.0 ZLIB_1.2.9",
     kUbuntuMachines},
    {"Ubuntu", "22.04", "ubuntu", "GLIBC_2.35 GLIBCXX_3.4.30 CXXABI_1.3.13 GCC_12.0.0 ZLIB_1.2.9",
     kUbuntuMachines},
    {"Ubuntu", "24.04", "ubuntu", "GLIBC_2.39 GLIBCXX_3.4.33 CXXABI_1.3.15 GCC_14.0.0 ZLIB_1.2.12",
     kUbuntuMachines},
    {"Ubuntu", "26.04", "ubuntu", "GLIBC_2.43 GLIBCXX_3.4.35 CXXABI_1.3.17 GCC_16.0.0 ZLIB_1.2.12",
     kUbuntuMachines},
    {"RHEL", "7", "rhel", "GLIBC_2.17 GLIBCXX_3.4.19 CXXABI_1.3.7 GCC_4.8.0 ZLIB_1.2.5.2",
     "x86-64 ppc64le s390x"},
    {"RHEL", "8", "rhel", "GLIBC_2.28 GLIBCXX_3.4.25 CXXABI_1.3.11 GCC_7.0.0 ZLIB_1.2.9", kRedHatMachines},
    {"RHEL", "9", "rhel", "GLIBC_2.34 GLIBCXX_3.4.29 CXXABI_1.3.13 GCC_11.0 ZLIB_1.2.9", kRedHatMachines},
    {"RHEL", "10", "rhel", "GLIBC_2.39 GLIBCXX_3.4.33 CXXABI_1.3.15 GCC_14.0.0 ZLIB_1.2.12", kRedHatMachines},
    {"Amazon Linux", "2", "amzn", "GLIBC_2.26 GLIBCXX_3.4.24 CXXABI_1.3.11 GCC_7.0.0 ZLIB_1.2.5.2",
     kAmazonMachines},
    {"Amazon Linux", "2023", "amzn", "GLIBC_2.34 GLIBCXX_3.4.33 CXXABI_1.3.15 GCC_14.0.0 ZLIB_1.2.9",
     kAmazonMachines},
    // musl has no versions, so a file does not tell its releases apart. Source: the images of Alpine 3.23.
    {"Alpine", "", "alpine", "", "x86-64 i386 aarch64 arm ppc64le riscv64 s390x"},
});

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

std::string_view glibc_release_of(std::string_view version) {
  const auto* marker = std::ranges::find(kGlibcMarkers, version, &Step::version);
  if (marker != kGlibcMarkers.end()) return marker->release;
  return version_series(version) == "GLIBC" ? number_of(version) : "";
}

std::string release_that_introduced(std::string_view version) {
  if (const std::string_view glibc = glibc_release_of(version); !glibc.empty())
    return format("glibc {}", glibc);
  const std::string_view series = version_series(version);
  const std::string_view number = number_of(version);
  if (series == "GLIBCXX") return first_with(kLibstdcxx, number, "GCC");
  if (series == "CXXABI") return first_with(kCxxAbi, number, "GCC");
  // libgfortran numbers its versions as GCC does only from 7 on.
  if (series == "GCC" || (series == "GFORTRAN" && !number.starts_with("1."))) return format("GCC {}", number);
  return "";
}

std::string SystemRelease::title() const {
  return release.empty() ? std::string(name) : format("{} {}", name, release);
}

bool SystemRelease::lacks(std::string_view version) const {
  if (has_musl()) return version.starts_with("GLIBC_");
  const std::string_view glibc = glibc_release_of(version);
  // A marker that is not known here is newer than every release that is.
  if (glibc.empty() && version.starts_with("GLIBC_ABI_")) return true;
  const std::string numbered = glibc.empty() ? std::string(version) : format("GLIBC_{}", glibc);
  const std::string_view newest = newest_in_series(tokens(versions), numbered);
  return !newest.empty() && compare_naturally(numbered, newest) > 0;
}

std::span<const SystemRelease> system_releases() { return kSystems; }

std::string distributions_with(std::string_view glibc_version) {
  if (glibc_release_of(glibc_version).empty()) return "";
  Strings titles;
  std::string_view last;
  for (const SystemRelease& system : kSystems) {
    if (system.name == last || system.lacks(glibc_version)) continue;
    last = system.name;
    titles.push_back(system.title());
  }
  return list_of(titles, titles.size());
}

}  // namespace ldwhy
