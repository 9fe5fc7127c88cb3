#pragma once

#include <elf.h>

#include <bit>
#include <map>
#include <ostream>
#include <string>
#include <vector>

// Writes small ELF files of any class and byte order without a compiler, so that these tests run under qemu
// too. It shares no code with the readers.
namespace ldwhy::fixtures {

struct Machine {
  const char* name;
  uint16_t number;
  bool wide;
  std::endian order;
  uint32_t address_relocation;
  uint32_t call_relocation;
  uint32_t static_tls_relocation;
  const char* loader;

  friend std::ostream& operator<<(std::ostream& out, const Machine& machine) { return out << machine.name; }
};

inline constexpr Machine kX8664{"x86_64",
                                EM_X86_64,
                                true,
                                std::endian::little,
                                R_X86_64_64,
                                R_X86_64_JUMP_SLOT,
                                R_X86_64_TPOFF64,
                                "/lib64/ld-linux-x86-64.so.2"};
inline constexpr Machine kI386{"i386",   EM_386,         false,           std::endian::little,
                               R_386_32, R_386_JMP_SLOT, R_386_TLS_TPOFF, "/lib/ld-linux.so.2"};
inline constexpr Machine kS390x{
    "s390x", EM_S390, true, std::endian::big, R_390_64, R_390_JMP_SLOT, R_390_TLS_TPOFF, "/lib/ld64.so.1"};
// ldwhy reads its files, but has no model of its loader.
inline constexpr Machine kPpc{"ppc",        EM_PPC,         false,         std::endian::big,
                              R_PPC_ADDR32, R_PPC_JMP_SLOT, R_PPC_TPREL32, "/lib/ld.so.1"};

class Writer {
 public:
  explicit Writer(std::endian order, bool wide = false) : order_(order), wide_(wide) {}

  Writer& number(uint64_t value, size_t size);
  Writer& u8(uint64_t value) { return number(value, 1); }
  Writer& u16(uint64_t value) { return number(value, 2); }
  Writer& u32(uint64_t value) { return number(value, 4); }
  Writer& word(uint64_t value) { return number(value, wide_ ? 8 : 4); }
  Writer& text(std::string_view more);
  Writer& align(size_t multiple);

  std::string bytes;

 private:
  std::endian order_;
  bool wide_;
};

enum class Use : uint8_t { None, Call, Address, StaticTls };

struct SymbolSpec {
  std::string name;
  Use use = Use::None;
  std::string version{};
  std::string version_file{};  // Of an import.
  uint8_t binding = STB_GLOBAL;
};

struct ElfSpec {
  Machine machine = kX8664;
  std::string interpreter{};  // Makes it a program.
  std::string soname{};
  std::vector<std::string> needed{};
  std::string rpath{};
  std::string runpath{};
  std::vector<SymbolSpec> imports{};
  std::vector<SymbolSpec> exports{};
  bool sysv_hash = false;
  uint64_t tls_size = 0;
  std::string note{};
  std::string constants{};
  std::vector<std::pair<uint64_t, uint64_t>> more_entries{};
};

struct BuiltElf {
  static constexpr uint64_t kAddress = 0x10000;  // Of its first byte.

  std::string bytes;
  Machine machine;
  std::map<uint64_t, size_t> tables{};  // The offset that each dynamic tag leads to.

  void poke(size_t offset, uint64_t value, size_t size);
};

// Its hash table has one bucket, and its symbols are the null one, the imports and the exports, in that
// order.
BuiltElf build_elf(const ElfSpec& spec);

uint32_t plain_gnu_hash(std::string_view name);

}  // namespace ldwhy::fixtures
