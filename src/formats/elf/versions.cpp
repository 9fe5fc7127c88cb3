#include "formats/elf/versions.hpp"

#include "formats/elf/limits.hpp"

namespace ldwhy {
namespace {

// Visits a list of records that are linked by offsets. They only lead forwards, so the list ends.
template <class Visit>
void for_each_record(Bytes record, uint64_t next_position, const char* next_field, const Visit& visit) {
  while (!record.empty()) {
    visit(record);
    const uint32_t next = record.u32(next_position, next_field);
    if (next == 0) return;
    record = record.from(next, next_field);
  }
}

void add(std::vector<Version>& list, const Version& version, const char* table) {
  if (list.size() > SymbolVersions::kIndexMask)
    throw FormatError(table, "has more entries than there are indices");
  list.push_back(version);
}

std::vector<Version> read_defined(const Bytes& table, const Bytes& strings) {
  std::vector<Version> versions;
  for_each_record(table, offsetof(Elf64_Verdef, vd_next), "vd_next", [&](const Bytes& record) {
    if (record.u16(0, "vd_version") != VER_DEF_CURRENT) throw FormatError("vd_version", "is not 1");
    const Bytes names = record.from(record.u32(offsetof(Elf64_Verdef, vd_aux), "vd_aux"), "vd_aux");
    Version version;
    version.name = read_name(strings, names.u32(0, "vd_aux"), "vda_name");
    version.hash = record.u32(offsetof(Elf64_Verdef, vd_hash), "vd_hash");
    version.index = record.u16(offsetof(Elf64_Verdef, vd_ndx), "vd_ndx") & SymbolVersions::kIndexMask;
    version.base = record.u16(offsetof(Elf64_Verdef, vd_flags), "vd_flags") & VER_FLG_BASE;
    add(versions, version, "DT_VERDEF");
  });
  return versions;
}

std::vector<Version> read_needed(const Bytes& table, const Bytes& strings) {
  std::vector<Version> versions;
  if (!table.empty() && table.u16(0, "vn_version") != VER_NEED_CURRENT)
    throw FormatError("vn_version", "is not 1");
  for_each_record(table, offsetof(Elf64_Verneed, vn_next), "vn_next", [&](const Bytes& library) {
    const std::string_view file =
        read_name(strings, library.u32(offsetof(Elf64_Verneed, vn_file), "vn_file"), "vn_file");
    const Bytes first = library.from(library.u32(offsetof(Elf64_Verneed, vn_aux), "vn_aux"), "vn_aux");
    for_each_record(first, offsetof(Elf64_Vernaux, vna_next), "vna_next", [&](const Bytes& record) {
      const uint16_t other = record.u16(offsetof(Elf64_Vernaux, vna_other), "vna_other");
      Version version;
      version.name =
          read_name(strings, record.u32(offsetof(Elf64_Vernaux, vna_name), "vna_name"), "vna_name");
      version.file = file;
      version.hash = record.u32(0, "vna_hash");
      version.index = other & SymbolVersions::kIndexMask;
      version.hidden = other & SymbolVersions::kHiddenBit;
      version.weak = record.u16(offsetof(Elf64_Vernaux, vna_flags), "vna_flags") & VER_FLG_WEAK;
      add(versions, version, "DT_VERNEED");
    });
  });
  return versions;
}

}  // namespace

SymbolVersions::SymbolVersions(Bytes versym, Bytes verdef, Bytes verneed, const Bytes& strings)
    : versym_(versym), defined_(read_defined(verdef, strings)), needed_(read_needed(verneed, strings)) {
  uint32_t position = 0;
  for (const std::vector<Version>* list : {&needed_, &defined_}) {
    for (const Version& version : *list) {
      ++position;
      if (version.index >= slots_.size()) slots_.resize(version.index + size_t{1});
      if (!version.base && version.hash != 0) slots_[version.index] = position;
    }
  }
}

bool SymbolVersions::defines(const Version& wanted) const {
  return std::ranges::any_of(defined_, [&](const Version& version) { return version.same_name(wanted); });
}

}  // namespace ldwhy
