#include <gtest/gtest.h>

#include "formats/complaint.hpp"
#include "formats/elf/architecture.hpp"
#include "formats/elf/dynamic.hpp"
#include "formats/elf/limits.hpp"
#include "formats/elf/notes.hpp"
#include "formats/elf/sections.hpp"
#include "formats/elf_builder.hpp"

namespace ldwhy::fixtures {
namespace {

DynamicInfo dynamic_of(const BuiltElf& file) { return read_dynamic(ElfFile(file.bytes)); }

std::string complaint_about(const BuiltElf& file) {
  return complaint([&] { dynamic_of(file).find_export(HashedName("two")); });
}

class Elf : public testing::TestWithParam<Machine> {
 protected:
  BuiltElf build() const { return build_elf(spec); }
  static size_t word() { return GetParam().wide ? 8 : 4; }

  ElfSpec spec{.machine = GetParam(),
               .soname = "liba.so.1",
               .needed = {"libb.so", "libc.so.6"},
               .rpath = "$ORIGIN/lib",
               .imports = {{"call", Use::Call, "B_2", "libb.so"},
                           {.name = "data", .use = Use::Address, .binding = STB_WEAK}},
               .exports = {{"one"}, {.name = "two", .version = "A_1"}}};
};

INSTANTIATE_TEST_SUITE_P(EachClassAndOrder, Elf, testing::Values(kX8664, kI386, kS390x, kPpc),
                         testing::PrintToStringParamName());

TEST_P(Elf, HeaderAndSegments) {
  spec.interpreter = "/lib/ld.so";
  spec.tls_size = 300;
  const BuiltElf file = build();
  const ElfFile elf(file.bytes);
  EXPECT_EQ(elf.header().wide, GetParam().wide);
  EXPECT_EQ(elf.header().order, GetParam().order);
  EXPECT_EQ(elf.header().machine, GetParam().number);
  EXPECT_EQ(elf.interpreter(), "/lib/ld.so");
  EXPECT_EQ(elf.find_segment(PT_TLS)->memory_size, 300U);
  EXPECT_EQ(elf.find_segment(PT_LOAD)->flags, uint32_t{PF_R});
  EXPECT_EQ(elf.find_segment(PT_LOAD)->alignment, 4096U);
  EXPECT_EQ(elf.at_address(BuiltElf::kAddress, "").view().substr(0, 4), ELFMAG);
}

TEST_P(Elf, Names) {
  const BuiltElf file = build();
  const DynamicInfo dynamic = dynamic_of(file);
  EXPECT_EQ(dynamic.soname, "liba.so.1");
  ASSERT_EQ(dynamic.dependencies.size(), 2U);
  EXPECT_EQ(dynamic.dependencies[1].name, "libc.so.6");
  EXPECT_EQ(dynamic.rpath, "$ORIGIN/lib");
}

TEST_P(Elf, RunpathOverridesRpath) {
  spec.runpath = "/opt";
  const BuiltElf file = build();
  EXPECT_EQ(dynamic_of(file).rpath, std::nullopt);
  EXPECT_EQ(dynamic_of(file).run_path(), "/opt");
}

TEST_P(Elf, BothHashTablesFindExportsAlone) {
  for (const bool sysv : {false, true}) {
    spec.sysv_hash = sysv;
    const BuiltElf file = build();
    const DynamicInfo dynamic = dynamic_of(file);
    EXPECT_EQ(dynamic.find_export(HashedName("one")), 3U);
    EXPECT_EQ(dynamic.find_export(HashedName("two")), 4U);
    EXPECT_EQ(dynamic.find_export(HashedName("call")), std::nullopt);
    EXPECT_TRUE(dynamic.hash_table.reaches(HashedName("two"), 4));
    std::string names;
    dynamic.for_each_export([&](std::string_view name, uint32_t) { names += name; });
    EXPECT_EQ(names, "onetwo");
  }
}

TEST_P(Elf, ChainThatEndsEarlyHidesTheRest) {
  BuiltElf file = build();
  file.poke(file.tables[DT_GNU_HASH] + 20 + word(), plain_gnu_hash("one") | 1, 4);
  EXPECT_EQ(dynamic_of(file).find_export(HashedName("two")), std::nullopt);
  EXPECT_FALSE(dynamic_of(file).hash_table.reaches(HashedName("two"), 4));
  EXPECT_TRUE(dynamic_of(file).hash_table.reaches(HashedName("one"), 3));
}

TEST_P(Elf, LongChainReachesAsFarAsItsEnd) {
  constexpr uint32_t kFirstExport = 3;
  constexpr uint32_t kExports = 20;
  spec.exports.clear();
  for (uint32_t i = 0; i < kExports; ++i) spec.exports.push_back({std::string(i + 1, 'x')});
  for (uint32_t last = 0; last < kExports; ++last) {
    BuiltElf file = build();
    file.poke(file.tables[DT_GNU_HASH] + 20 + word() + size_t{4} * last,
              plain_gnu_hash(spec.exports[last].name) | 1, 4);
    const DynamicInfo dynamic = dynamic_of(file);
    for (uint32_t i = 0; i < kExports; ++i) {
      EXPECT_EQ(dynamic.hash_table.reaches(HashedName(spec.exports[i].name), kFirstExport + i), i <= last)
          << "symbol " << i << " of a chain that ends at " << last;
    }
  }
}

TEST_P(Elf, SymbolsAndVersions) {
  const BuiltElf file = build();
  const DynamicInfo dynamic = dynamic_of(file);
  EXPECT_EQ(dynamic.symbols.at(2).binding, STB_WEAK);
  EXPECT_FALSE(dynamic.symbols.at(2).is_defined());
  EXPECT_EQ(dynamic.symbols.at(4).value, BuiltElf::kAddress + 3);
  EXPECT_EQ(dynamic.symbols.at(4).size, 3U);
  EXPECT_EQ(dynamic.versions.of_symbol(1)->name, "B_2");
  EXPECT_EQ(dynamic.versions.of_symbol(1)->file, "libb.so");
  EXPECT_EQ(dynamic.versions.of_symbol(3), nullptr);
  EXPECT_EQ(dynamic.versions.of_symbol(4)->hash, sysv_hash("A_1"));
}

TEST_P(Elf, Relocations) {
  const BuiltElf file = build();
  const DynamicInfo dynamic = dynamic_of(file);
  std::vector<std::pair<uint32_t, uint32_t>> seen;
  for (const RelocationTable* table : {&dynamic.rel, &dynamic.rela, &dynamic.plt}) {
    table->for_each([&](const Relocation& entry) { seen.emplace_back(entry.symbol, entry.type); });
  }
  EXPECT_EQ(seen, (decltype(seen){{2, GetParam().address_relocation}, {1, GetParam().call_relocation}}));
}

TEST_P(Elf, PackedRelocations) {
  const std::string table = Writer(GetParam().order, GetParam().wide).word(0x1000).word(0b10111).bytes;
  EXPECT_EQ(count_packed_relocations(Bytes(table, GetParam().order), GetParam().wide), 4U);
}

TEST_P(Elf, KernelNote) {
  Writer note(GetParam().order);
  spec.note = note.u32(4).u32(16).u32(NT_GNU_ABI_TAG).text("GNU").u8(0).u32(0).u32(3).u32(2).u32(1).bytes;
  const BuiltElf file = build();
  EXPECT_EQ(read_notes(ElfFile(file.bytes)).oldest_kernel, kernel_version(3, 2, 1));
}

TEST_P(Elf, Sections) {
  const BuiltElf file = build();
  const ElfSections sections((ElfFile(file.bytes)));
  EXPECT_EQ(sections.name(sections.at(1, "")), "libb.so");
  EXPECT_EQ(sections.symbol_table().capacity(), 5U);
  EXPECT_EQ(sections.symbol_table().name_at(4), "two");
}

TEST_P(Elf, EveryCutIsNoticed) {
  const BuiltElf file = build();
  for (size_t size = 0; size < ElfFile(file.bytes).loaded_extent() - word(); ++size) {
    EXPECT_NE(complaint_about({file.bytes.substr(0, size), file.machine}), "no complaint") << size;
  }
}

TEST_P(Elf, AbsurdValuesNameTheirField) {
  const auto with = [&](uint64_t tag, size_t offset, uint64_t value, size_t size) {
    BuiltElf file = build();
    file.poke(file.tables[tag] + offset, value, size);
    return complaint_about(file);
  };
  EXPECT_EQ(with(DT_NULL, 32 + 3 * word(), 0xffff, 2), "e_phoff or e_phnum is out of range");
  EXPECT_EQ(with(DT_GNU_HASH, 0, 0xffffffff, 4), "DT_GNU_HASH's bucket count is out of range");
  EXPECT_EQ(with(DT_GNU_HASH, 8, 3, 4), "DT_GNU_HASH's Bloom size is not a power of two");
  EXPECT_EQ(with(DT_VERNEED, 12, 0xfffffff0, 4), "vn_next is out of range");
  EXPECT_EQ(with(DT_VERDEF, 16, 0xffffffe4, 4), "vd_next is out of range");
  spec.more_entries = {{DT_PLTRELSZ, 0xffffffff}};
  EXPECT_EQ(complaint_about(build()), "DT_PLTRELSZ is out of range");
  spec.more_entries = {{DT_SYMTAB, 8}};
  EXPECT_EQ(complaint_about(build()), "DT_SYMTAB points to 0x8, outside every PT_LOAD segment");
}

TEST_P(Elf, CycleInAHashChainEnds) {
  spec.sysv_hash = true;
  BuiltElf file = build();
  const size_t entry = GetParam().number == EM_S390 ? 8 : 4;
  file.poke(file.tables[DT_HASH] + (3 + 2) * entry, 4, entry);
  EXPECT_EQ(complaint([&] { dynamic_of(file).find_export(HashedName("absent")); }),
            "a DT_HASH chain has no end within 65536 symbols");
}

TEST(ElfLimits, DynamicEntries) {
  ElfSpec spec{.needed = std::vector<std::string>(kMostDynamicEntries - 20, "libb.so")};
  EXPECT_EQ(complaint_about(build_elf(spec)), "no complaint");
  spec.needed.resize(kMostDynamicEntries, "libb.so");
  EXPECT_EQ(complaint_about(build_elf(spec)), "PT_DYNAMIC has more than 16384 entries");
}

TEST(ElfLimits, NamesAndRunPaths) {
  EXPECT_EQ(complaint_about(build_elf({.needed = {std::string(4096, 'x')}})), "no complaint");
  EXPECT_EQ(complaint_about(build_elf({.needed = {std::string(4097, 'x')}})),
            "DT_NEEDED has more than 4096 characters");
  EXPECT_EQ(complaint_about(build_elf({.runpath = std::string(kLongestRunPath + 1, ':')})),
            "DT_RUNPATH has more than 1048576 characters");
}

TEST(ElfLimits, Segments) {
  BuiltElf file = build_elf({.constants = std::string(100000, '\0')});
  file.poke(offsetof(Elf64_Ehdr, e_phnum), kMostSegments + 1, 2);
  EXPECT_EQ(complaint_about(file), "e_phnum has more than 1170 segments");
}

TEST(ElfLimits, LengthOfAChain) {
  ElfSpec spec{.exports = std::vector<SymbolSpec>(65536, {"one"})};
  spec.exports.push_back({"two"});
  EXPECT_EQ(complaint_about(build_elf(spec)), "a DT_GNU_HASH chain has no end within 65536 symbols");
}

TEST(ElfLimits, NamesThatOverlap) {
  BuiltElf file =
      build_elf({.rpath = std::string(100000, 'x'), .exports = std::vector<SymbolSpec>(1000, {"f"})});
  for (size_t i = 1; i <= 1000; ++i) file.poke(file.tables[DT_SYMTAB] + i * sizeof(Elf64_Sym), i, 4);
  EXPECT_EQ(complaint([&] { dynamic_of(file).for_each_export([](std::string_view, uint32_t) {}); }),
            "st_name gives names that add up to over 256 times their table");
}

TEST(ElfHash, EveryLengthAndPositionHashesAsTheDefinitionSays) {
  std::string name;
  for (size_t length = 0; length < 140; ++length, name.push_back(static_cast<char>(length * 37 % 255 + 1))) {
    EXPECT_EQ(gnu_hash(name), plain_gnu_hash(name));
    for (const size_t following : {0U, 5U, 64U}) {
      const std::string table = "abc" + name + '\0' + std::string(following, '\xff');
      const HashedName found = hashed_name_at(Bytes(table), 3);
      EXPECT_EQ(found.text, name);
      EXPECT_EQ(found.hash, plain_gnu_hash(name));
    }
    EXPECT_NE(complaint([&] { hashed_name_at(Bytes(name), 0); }), "no complaint");
  }
}

TEST(ElfMachines, AnUnknownOneIsNamedAndNotGuessedAt) {
  const ElfHeader header = read_elf_header(build_elf({.machine = kPpc}).bytes);
  EXPECT_EQ(find_architecture(header), nullptr);
  EXPECT_EQ(machine_name(header), "ppc (32-bit, big-endian)");
}

}  // namespace
}  // namespace ldwhy::fixtures
