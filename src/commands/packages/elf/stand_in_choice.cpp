#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "commands/packages/elf/platform_policy.hpp"
#include "commands/packages/stand_in.hpp"
#include "knowledge/system_exports.hpp"
#include "loader/elf/image.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// A package's word for a machine, and ldwhy's.
using Spelling = std::pair<std::string_view, std::string_view>;

constexpr auto kCondaMachines = std::to_array<Spelling>({{"linux-64", "x86-64"},
                                                         {"linux-32", "i386"},
                                                         {"linux-aarch64", "aarch64"},
                                                         {"linux-armv6l", "arm"},
                                                         {"linux-armv7l", "arm"},
                                                         {"linux-ppc64le", "ppc64le"},
                                                         {"linux-s390x", "s390x"},
                                                         {"linux-riscv64", "riscv64"}});
constexpr auto kDebianMachines = std::to_array<Spelling>({{"amd64", "x86-64"},
                                                          {"i386", "i386"},
                                                          {"arm64", "aarch64"},
                                                          {"armhf", "arm"},
                                                          {"ppc64el", "ppc64le"},
                                                          {"s390x", "s390x"},
                                                          {"riscv64", "riscv64"}});

// Those of rpm, apk and pacman.
constexpr auto kDistributionMachines = std::to_array<Spelling>({{"x86_64 x86_64_v[234]", "x86-64"},
                                                                {"i[3-6]86 x86 pentium4", "i386"},
                                                                {"aarch64", "aarch64"},
                                                                {"armhf armv7 armv[67]h armv[67]hl", "arm"},
                                                                {"ppc64le", "ppc64le"},
                                                                {"s390x", "s390x"},
                                                                {"riscv64", "riscv64"}});

// apt itself needs these, so no Debian system lacks them.
constexpr std::string_view kBaseLibraries = "libgcc_s.so.1 libstdc++.so.6 libz.so.1";
// conda's packages may leave these to the system too.
constexpr std::string_view kLeftToSystemByConda =
    "libcrypt.so.1 libGL.so.1 libICE.so.6 libSM.so.6 libX11.so.6 libXext.so.6 libXrender.so.1";

// The shell tells, since either C library may be installed beside the other.
bool is_native(std::string_view machine, std::optional<Libc> libc, const FileTree& system) {
  return machine == native_machine() &&
         (!libc || libc == libc_of(system.read("/bin/sh").or_empty()).value_or(Libc::Glibc));
}

void add_libraries(StandIn& stand_in, std::string_view sonames) {
  for (const std::string_view soname : tokens(sonames)) stand_in.libraries.emplace_back(soname);
}

std::optional<StandIn> stand_in_for(std::span<const Spelling> spellings, std::string_view label,
                                    uint64_t glibc_minor, const FileTree& system) {
  const auto found = std::ranges::find(spellings, label, &Spelling::first);
  if (found == spellings.end() || is_native(found->second, Libc::Glibc, system)) return std::nullopt;
  StandIn stand_in{std::string(label), std::string(found->second), Libc::Glibc, glibc_minor,
                   std::string(tabulated_glibc())};
  add_libraries(stand_in, kBaseLibraries);
  return stand_in;
}

}  // namespace

std::optional<StandIn> stand_in_for_wheel(const Strings& tags, std::optional<Libc> linked,
                                          const FileTree& system) {
  std::vector<PlatformPolicy> policies = strictest_policies(tags);
  const auto is_for_system = [&](const PlatformPolicy& one) {
    return is_native(one.machine, one.libc, system);
  };
  if (has(tags, "any") || std::ranges::any_of(policies, is_for_system)) return std::nullopt;
  std::erase_if(policies, [](const PlatformPolicy& one) { return !are_system_libraries_known(one.machine); });
  if (policies.empty()) return std::nullopt;

  const Libc likely = linked.value_or(Libc::Glibc);
  PlatformPolicy policy = *std::ranges::min_element(
      policies, {}, [&](const PlatformPolicy& one) { return std::pair(!one.libc, one.libc != likely); });
  StandIn stand_in{policy.tag, policy.machine, policy.libc.value_or(likely), policy.glibc_minor};
  if (!policy.libc) {
    add_libraries(stand_in, kBaseLibraries);
    policy.libc = likely;
    policy.glibc_minor = glibc_minor_in(tabulated_glibc());
  }
  stand_in.release =
      stand_in.libc == Libc::Musl ? std::string(tabulated_musl()) : format("2.{}", policy.glibc_minor);
  for (const std::string_view soname : policy.listed_libraries()) add_once(stand_in.libraries, soname);
  return stand_in;
}

std::optional<StandIn> stand_in_for_conda(std::string_view subdir, uint64_t glibc_minor,
                                          const FileTree& system) {
  auto stand_in = stand_in_for(kCondaMachines, subdir, glibc_minor, system);
  if (stand_in) add_libraries(*stand_in, kLeftToSystemByConda);
  return stand_in;
}

std::optional<StandIn> stand_in_for_deb(std::string_view architecture, uint64_t glibc_minor,
                                        const FileTree& system) {
  return stand_in_for(kDebianMachines, architecture, glibc_minor, system);
}

std::optional<StandIn> stand_in_for_distribution(std::string_view architecture, Libc libc,
                                                 uint64_t glibc_minor, bool is_at_home,
                                                 const FileTree& system) {
  const auto* found = std::ranges::find_if(kDistributionMachines, [&](const Spelling& row) {
    return architecture.empty() ? row.second == native_machine() : matches_any_glob(row.first, architecture);
  });
  if (found == kDistributionMachines.end() || (is_at_home && is_native(found->second, libc, system)))
    return std::nullopt;
  StandIn stand_in{std::string(architecture.empty() ? found->second : architecture),
                   std::string(found->second), libc, glibc_minor,
                   std::string(libc == Libc::Musl ? tabulated_musl() : tabulated_glibc())};
  if (libc == Libc::Glibc) add_libraries(stand_in, kBaseLibraries);
  return stand_in;
}

uint64_t glibc_minor_in(std::string_view text) {
  const auto parts = tokens(text, "<>=~*.,-+ ");
  return parts.size() > 1 && parts[0] == "2" && !text.starts_with('<') ? parse_number(parts[1]).value_or(0)
                                                                       : 0;
}

std::optional<Libc> libc_of(const FileContent& file) {
  return has_elf_magic(file.bytes) ? linked_libc(Image(file, {})) : std::nullopt;
}

}  // namespace ldwhy
