#include "port/machine.hpp"

#include <array>

#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

constexpr std::string_view kQuad = "a 128-bit IEEE number";
constexpr std::string_view kPair = "a pair of doubles";

struct KnownMachine {
  Machine machine;
  std::string_view aliases;
};

constexpr std::array<KnownMachine, 7> kMachines{{
    {{"s390x", "s390x-linux-gnu", "s390x-linux-gnu", true, false, false, kQuad}, ""},
    {{"ppc64", "powerpc64-linux-gnu", "powerpc64-linux-gnu", true, false, false, kPair}, "powerpc64"},
    {{"ppc64le", "powerpc64le-linux-gnu", "powerpc64le-linux-gnu", false, false, false, kPair},
     "powerpc64le ppc64el"},
    {{"aarch64", "aarch64-linux-gnu", "aarch64-linux-gnu", false, false, false, kQuad}, "arm64"},
    {{"armhf", "arm-linux-gnueabihf", "arm-linux-gnueabihf", false, true, false, "a plain double"},
     "arm armv7 armv7a armv7l armv7hl"},
    {{"i686", "i686-linux-gnu", "i386-linux-gnu", false, true, true, "80 bits padded to 12 bytes"},
     "i386 i486 i586"},
    {{"riscv64", "riscv64-linux-gnu", "riscv64-linux-gnu", false, false, false, kQuad}, "riscv64gc"},
}};

bool is_glibc_linux(const std::vector<std::string_view>& parts) {
  return parts.size() == 1 || (has(parts, "linux") && has(tokens("linux gnu gnueabihf"), parts.back()));
}

}  // namespace

const Machine& find_machine(std::string_view target) {
  const std::string spelled = lowercase(trim(target));
  const std::vector<std::string_view> parts = split(spelled, "-");
  Strings triplets;
  for (const auto& [machine, aliases] : kMachines) {
    const bool is_named = !parts.empty() && (parts[0] == machine.name || has(tokens(aliases), parts[0]));
    if (is_named && is_glibc_linux(parts)) return machine;
    triplets.emplace_back(machine.triplet);
  }
  throw UsageError(format("--target {}: no such target; the targets are {}", target, join(triplets, ", ")));
}

}  // namespace ldwhy::port
