#include "formats/elf/architecture.hpp"

#include <algorithm>
#include <array>

#include "formats/binary.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

constexpr uint16_t native_machine_number() {
#if defined(__x86_64__)
  return EM_X86_64;
#elif defined(__i386__)
  return EM_386;
#elif defined(__aarch64__)
  return EM_AARCH64;
#elif defined(__arm__)
  return EM_ARM;
#elif defined(__s390x__)
  return EM_S390;
#elif defined(__powerpc64__)
  return EM_PPC64;
#elif defined(__riscv)
  return EM_RISCV;
#else
  return EM_NONE;
#endif
}

bool differ_where_both_say(uint32_t one, uint32_t other, uint32_t mask) {
  return (one & mask) && (other & mask) && (one & mask) != (other & mask);
}

}  // namespace

const std::vector<Architecture>& known_architectures() {
  static const std::vector<Architecture> table = {
      {.name = "x86-64",
       .machine = EM_X86_64,
       .triplet = "x86_64-linux-gnu",
       .musl_name = "x86_64",
       .glibc_interpreters = {"/lib64/ld-linux-x86-64.so.2"},
       .cache_flags = {0x303},
       .got_relocation = R_X86_64_GLOB_DAT,
       .stack_executable_by_default = true,
       .tls_below_thread_pointer = true,
       .tls_alignment = 64},
      {.name = "i386",
       .machine = EM_386,
       .wide = false,
       .triplet = "i386-linux-gnu",
       .musl_name = "i386",
       .glibc_interpreters = {"/lib/ld-linux.so.2"},
       .cache_flags = {3, 1},
       .got_relocation = R_386_GLOB_DAT,
       .stack_executable_by_default = true,
       .tls_below_thread_pointer = true,
       .tls_alignment = 64},
      {.name = "aarch64",
       .machine = EM_AARCH64,
       .triplet = "aarch64-linux-gnu",
       .musl_name = "aarch64",
       .glibc_interpreters = {"/lib/ld-linux-aarch64.so.1"},
       .cache_flags = {0xa03},
       .got_relocation = R_AARCH64_GLOB_DAT,
       .thread_control_block = 16,
       .tls_alignment = 32},
      {.name = "arm",
       .machine = EM_ARM,
       .wide = false,
       .triplet = "arm-linux-gnueabihf",
       .musl_name = "armhf",
       .glibc_interpreters = {"/lib/ld-linux-armhf.so.3", "/lib/ld-linux.so.3"},
       .cache_flags = {0x903, 3},
       .got_relocation = R_ARM_GLOB_DAT,
       .stack_executable_by_default = true,
       .thread_control_block = 8,
       .tls_alignment = 32},
      {.name = "s390x",
       .machine = EM_S390,
       .order = std::endian::big,
       .triplet = "s390x-linux-gnu",
       .musl_name = "s390x",
       .glibc_interpreters = {"/lib/ld64.so.1"},
       .cache_flags = {0x403},
       .got_relocation = R_390_GLOB_DAT,
       .stack_executable_by_default = true,
       .tls_below_thread_pointer = true,
       .tls_alignment = 32},
      {.name = "ppc64",
       .machine = EM_PPC64,
       .order = std::endian::big,
       .triplet = "powerpc64-linux-gnu",
       .musl_name = "powerpc64",
       .glibc_interpreters = {"/lib64/ld64.so.1", "/lib64/ld64.so.2"},
       .cache_flags = {0x503},
       .got_relocation = R_PPC64_GLOB_DAT,
       .tls_alignment = 32},
      {.name = "ppc64le",
       .machine = EM_PPC64,
       .triplet = "powerpc64le-linux-gnu",
       .musl_name = "powerpc64le",
       .glibc_interpreters = {"/lib64/ld64.so.2"},
       .cache_flags = {0x503},
       .got_relocation = R_PPC64_GLOB_DAT,
       .tls_alignment = 32},
      {.name = "riscv64",
       .machine = EM_RISCV,
       .triplet = "riscv64-linux-gnu",
       .musl_name = "riscv64",
       .glibc_interpreters = {"/lib/ld-linux-riscv64-lp64d.so.1"},
       .cache_flags = {0x1003},
       .tls_alignment = 32},
  };
  return table;
}

const Architecture* find_architecture(const ElfHeader& header) {
  for (const Architecture& known : known_architectures()) {
    if (known.machine == header.machine && known.wide == header.wide && known.order == header.order)
      return &known;
  }
  return nullptr;
}

const std::string& native_machine() {
  static const std::string name = machine_name(
      {.wide = sizeof(void*) == 8, .order = std::endian::native, .machine = native_machine_number()});
  return name;
}

const Architecture* find_architecture(std::string_view name) {
  const auto found = std::ranges::find(known_architectures(), name, &Architecture::name);
  return found == known_architectures().end() ? nullptr : &*found;
}

std::string_view triplet_of(std::string_view machine) {
  const Architecture* known = find_architecture(machine);
  return known ? known->triplet : "";
}

std::string machine_name(const ElfHeader& header) {
  if (const Architecture* known = find_architecture(header)) return std::string(known->name);
  static constexpr auto kOthers = std::to_array<std::pair<uint16_t, std::string_view>>(
      {{EM_X86_64, "x86-64"}, {EM_386, "i386"},    {EM_AARCH64, "aarch64"}, {EM_ARM, "arm"},
       {EM_S390, "s390"},     {EM_PPC64, "ppc64"}, {EM_PPC, "ppc"},         {EM_RISCV, "riscv"},
       {EM_MIPS, "mips"},     {EM_SPARC, "sparc"}, {EM_SPARCV9, "sparc64"}, {EM_IA_64, "ia64"},
       {EM_68K, "m68k"},      {EM_SH, "sh"},       {EM_PARISC, "hppa"},     {EM_ALPHA, "alpha"},
       {EM_BPF, "bpf"},       {EM_CUDA, "cuda"},   {EM_AMDGPU, "amdgpu"},   {258, "loongarch"}});
  std::string name = format("machine {:#x}", header.machine);
  for (const auto& [machine, known_name] : kOthers) {
    if (machine == header.machine) name = known_name;
  }
  return format("{} ({}-bit, {}-endian)", name, header.wide ? 64 : 32,
                header.order == std::endian::big ? "big" : "little");
}

bool same_calling_convention(const ElfHeader& one, const ElfHeader& other) {
  switch (one.machine) {
    case EM_ARM:
      return !differ_where_both_say(one.flags, other.flags, EF_ARM_ABI_FLOAT_HARD | EF_ARM_ABI_FLOAT_SOFT);
    case EM_PPC64: return !differ_where_both_say(one.flags, other.flags, EF_PPC64_ABI);
    case EM_RISCV: return (one.flags & EF_RISCV_FLOAT_ABI) == (other.flags & EF_RISCV_FLOAT_ABI);
    default: return true;
  }
}

}  // namespace ldwhy
