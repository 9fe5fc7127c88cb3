#include "formats/pe/file.hpp"

#include <algorithm>

#include "formats/binary.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kPointerToHeader = 60;
constexpr uint32_t kSignature = 0x4550;
constexpr uint16_t kNarrowMagic = 0x10b, kWideMagic = 0x20b;
constexpr uint16_t kIsExecutable = 0x2, kIsLibrary = 0x2000;
constexpr uint64_t kSectionSize = 40;
constexpr uint32_t kSector = 512;
constexpr uint64_t kLongestName = 32 << 10;

PeSection read_section(const Bytes& entry, bool is_read_by_sector) {
  const std::string_view name = entry.slice(0, 8, "Name").view();
  PeSection section{name.substr(0, name.find('\0')), entry.u32(12, "VirtualAddress"),
                    entry.u32(8, "VirtualSize"), entry.u32(20, "PointerToRawData"),
                    entry.u32(16, "SizeOfRawData")};
  if (section.offset == 0) section.file_size = 0;
  if (section.memory_size == 0) section.memory_size = section.file_size;
  if (is_read_by_sector) section.offset -= section.offset % kSector;
  return section;
}

}  // namespace

PeFile::PeFile(std::string_view bytes) : file_(bytes, std::endian::little) {
  const uint64_t start = file_.u32(kPointerToHeader, "e_lfanew");
  if (!has_dos_magic(bytes) || file_.u32(start, "e_lfanew") != kSignature)
    throw FormatError("e_lfanew", "does not lead to a PE signature");
  const Bytes header = file_.slice(start + 4, 20, "the COFF header");
  machine = header.u16(0, "Machine");
  characteristics = header.u16(18, "Characteristics");
  const Bytes optional =
      file_.slice(start + 24, header.u16(16, "SizeOfOptionalHeader"), "SizeOfOptionalHeader");
  const uint16_t magic = optional.u16(0, "Magic");
  if (magic != kNarrowMagic && magic != kWideMagic) throw FormatError("Magic", "is neither PE32 nor PE32+");
  wide = magic == kWideMagic;
  linker_major = optional.u8(2, "MajorLinkerVersion");
  linker_minor = optional.u8(3, "MinorLinkerVersion");
  entry_point = optional.u32(16, "AddressOfEntryPoint");
  image_base = optional.word(wide ? 24 : 28, wide, "ImageBase");
  headers_size_ = optional.u32(60, "SizeOfHeaders");
  subsystem = optional.u16(68, "Subsystem");
  const Bytes tables = optional.from(wide ? 112 : 96, "SizeOfOptionalHeader");
  const uint64_t count = optional.u32(wide ? 108 : 92, "NumberOfRvaAndSizes");
  tables_ = tables.slice(0, std::min(tables.size(), count * 8), "NumberOfRvaAndSizes");

  const bool is_read_by_sector = optional.u32(36, "FileAlignment") >= kSector;
  const Bytes entries = file_.array(start + 24 + optional.size(), header.u16(2, "NumberOfSections"),
                                    kSectionSize, "NumberOfSections");
  for (uint64_t offset = 0; offset < entries.size(); offset += kSectionSize)
    sections.push_back(read_section(entries.from(offset, "a section"), is_read_by_sector));
  if (!std::ranges::is_sorted(sections, {}, &PeSection::address))
    throw FormatError("VirtualAddress", "of the sections does not ascend");
}

bool PeFile::is_library() const { return characteristics & kIsLibrary; }
bool PeFile::is_executable_image() const { return characteristics & kIsExecutable; }

bool PeFile::is_managed_only() const {
  constexpr uint32_t kOnlyIntermediate = 0x1, kPrecompiled = 0x4;
  const uint32_t header = table(Table::Managed).address;
  return header != 0 && unless_damaged([&] {
           return (at(header, "the CLR header").u32(16, "Flags") & (kOnlyIntermediate | kPrecompiled)) != 0;
         });
}

std::string PeFile::machine_name() const {
  switch (machine) {
    case 0x14c: return "i386";
    case 0x8664: return "x86-64";
    case 0xaa64: return "aarch64";
    case 0x1c4: return "arm";
    case 0x200: return "ia64";
    default: return format("machine {:#x}", machine);
  }
}

uint64_t PeFile::loaded_extent() const {
  uint64_t extent = 0;
  for (const PeSection& section : sections) {
    if (section.file_size != 0) extent = std::max(extent, uint64_t{section.offset} + section.file_size);
  }
  return extent;
}

PeFile::Span PeFile::table(Table which) const {
  const uint64_t offset = uint64_t{8} * static_cast<uint8_t>(which);
  if (!tables_.holds(offset, 8)) return {};
  return {tables_.u32(offset, "a data directory"), tables_.u32(offset + 4, "a data directory")};
}

Bytes PeFile::at(uint64_t address, const char* field) const {
  const auto next = std::ranges::upper_bound(sections, address, {}, &PeSection::address);
  if (next == sections.begin()) return file_.slice(0, headers_size_, "SizeOfHeaders").from(address, field);
  const PeSection& section = *std::prev(next);
  if (address - section.address >= section.file_size) throw FormatError(field, "lies in no section");
  return file_.slice(section.offset, section.file_size, "SizeOfRawData")
      .from(address - section.address, field);
}

std::string_view PeFile::name_at(uint64_t address, const char* field) const {
  const Bytes rest = at(address, field);
  return rest.slice(0, std::min(rest.size(), kLongestName), field).c_string(0, field);
}

std::string_view PeFile::contents(const PeSection& section) const {
  return file_.slice(section.offset, std::min(section.file_size, section.memory_size), "SizeOfRawData")
      .view();
}

}  // namespace ldwhy
