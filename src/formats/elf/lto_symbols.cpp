#include "formats/elf/lto_symbols.hpp"

#include <array>

namespace ldwhy {
namespace {

using Kind = LinkSymbol::Kind;
constexpr const char* kField = "the LTO symbol table";

// An entry is a name, a COMDAT key, a kind, a visibility, and 12 bytes of size and slot.
void add_gcc_symbols(const Bytes& table, std::vector<LinkSymbol>& symbols) {
  constexpr std::array kKinds{Kind::Defined, Kind::Defined, Kind::Undefined, Kind::Undefined, Kind::Common};
  constexpr std::array<uint8_t, 4> kVisibilities{STV_DEFAULT, STV_PROTECTED, STV_INTERNAL, STV_HIDDEN};
  for (uint64_t at = 0; at < table.size(); at += 14) {
    const std::string_view name = table.c_string(at, kField);
    const std::string_view comdat = table.c_string(at + name.size() + 1, kField);
    at += name.size() + comdat.size() + 2;
    const uint8_t kind = table.u8(at, kField);
    if (kind >= kKinds.size()) throw FormatError(kField, "has an unknown kind of symbol");
    symbols.push_back({.name = name,
                       .kind = kKinds[kind],
                       .weak = kind == 1 || kind == 3 || !comdat.empty(),
                       .visibility = kVisibilities[table.u8(at + 1, kField) % kVisibilities.size()]});
  }
}

class BitReader {
 public:
  explicit BitReader(Bytes bytes) : bytes_(bytes) {}

  uint64_t fixed(uint64_t width) {
    uint64_t value = 0;
    for (uint64_t bit = 0; bit < width; ++bit, ++at_) {
      value |= ((uint64_t{bytes_.u8(at_ / 8, kField)} >> (at_ % 8)) & 1) << (bit % 64);
    }
    return value;
  }

  // In chunks whose top bit says that another follows.
  uint64_t variable(uint64_t width) {
    uint64_t value = 0;
    for (uint64_t shift = 0; shift < 64; shift += width - 1) {
      value |= fixed(width - 1) << shift;
      if (!fixed(1)) break;
    }
    return value;
  }

  Bytes aligned_bytes(uint64_t length) {
    at_ = round_up(at_, 32);
    const Bytes bytes = bytes_.slice(at_ / 8, length, kField);
    at_ += length * 8;
    return bytes;
  }

  bool has_bytes(uint64_t length) const { return bytes_.holds(at_ / 8, length); }

 private:
  Bytes bytes_;
  uint64_t at_ = 0;
};

// The symbol and string tables are blocks that define one abbreviation, of a code and a blob, and use it
// once.
Bytes blob_of(Bytes block, uint64_t id_width) {
  constexpr uint64_t kDefinition = 2;
  constexpr uint64_t kBlob = 5;
  constexpr uint64_t kFirstAbbreviation = 4;
  BitReader bits(block);
  const bool is_one_blob = bits.fixed(id_width) == kDefinition && bits.variable(5) == 2 &&
                           bits.fixed(1) == 1 && bits.variable(8) == 1 && bits.fixed(1) == 0 &&
                           bits.fixed(3) == kBlob && bits.fixed(id_width) == kFirstAbbreviation;
  if (!is_one_blob) throw FormatError(kField, "is not one blob");
  return bits.aligned_bytes(bits.variable(6));
}

std::vector<LinkSymbol> bitcode_symbols(const Bytes& table, const Bytes& strings) {
  enum Flag : uint32_t {
    Undefined = 1 << 3,
    Weak = 1 << 4,
    Common = 1 << 5,
    Global = 1 << 10,
    Internal = 1 << 11
  };
  constexpr std::array<uint8_t, 4> kVisibilities{STV_DEFAULT, STV_HIDDEN, STV_PROTECTED, STV_DEFAULT};
  constexpr uint64_t kRangeOfSymbols = 28;
  constexpr uint64_t kStride = 24;
  constexpr uint32_t kNoComdat = UINT32_MAX;
  const Bytes records = table.array(table.u32(kRangeOfSymbols, kField),
                                    table.u32(kRangeOfSymbols + 4, kField), kStride, kField);
  std::vector<LinkSymbol> symbols;
  for (uint64_t at = 0; at < records.size(); at += kStride) {
    const uint32_t flags = records.u32(at + 20, kField);
    if (!(flags & Global) || (flags & Internal)) continue;
    symbols.push_back(
        {.name = strings.slice(records.u32(at, kField), records.u32(at + 4, kField), kField).view(),
         .kind = flags & Undefined ? Kind::Undefined
                 : flags & Common  ? Kind::Common
                                   : Kind::Defined,
         .weak = (flags & Weak) || records.u32(at + 16, kField) != kNoComdat,
         .visibility = kVisibilities[flags % kVisibilities.size()]});
  }
  return symbols;
}

}  // namespace

std::optional<std::vector<LinkSymbol>> read_gcc_lto_symbols(const ElfSections& sections) try {
  std::optional<std::vector<LinkSymbol>> symbols;
  for (const Section& section : sections.all()) {
    if (!sections.name(section).starts_with(".gnu.lto_.symtab")) continue;
    add_gcc_symbols(sections.contents(section), symbols ? *symbols : symbols.emplace());
  }
  return symbols;
} catch (const FormatError&) {
  return std::nullopt;
}

std::optional<std::vector<LinkSymbol>> read_bitcode_symbols(std::string_view bytes) try {
  constexpr uint64_t kStringBlock = 23;
  constexpr uint64_t kSymbolBlock = 25;
  constexpr uint32_t kNewestVersion = 3;
  BitReader bits(Bytes(bytes, std::endian::little).from(4, kField));
  Bytes table;
  Bytes strings;
  while (bits.has_bytes(8) && bits.fixed(2) == 1) {
    const uint64_t id = bits.variable(8);
    const uint64_t id_width = bits.variable(4);
    const Bytes block = bits.aligned_bytes(uint64_t{bits.aligned_bytes(4).u32(0, kField)} * 4);
    if (id == kSymbolBlock) table = blob_of(block, id_width);
    if (id == kStringBlock) strings = blob_of(block, id_width);
  }
  if (table.u32(0, kField) > kNewestVersion) return std::nullopt;
  return bitcode_symbols(table, strings);
} catch (const FormatError&) {
  return std::nullopt;
}

}  // namespace ldwhy
