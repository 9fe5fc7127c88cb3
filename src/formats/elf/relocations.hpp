#pragma once

#include "formats/elf/file.hpp"

namespace ldwhy {

struct Relocation {
  uint64_t offset = 0;
  uint32_t symbol = 0;
  uint32_t type = 0;
};

// A table of REL or RELA records. Addends never decide a binding, so they are not read.
class RelocationTable {
 public:
  RelocationTable() = default;
  RelocationTable(Bytes records, bool wide, bool with_addends)
      : records_(records), wide_(wide), stride_(uint64_t{wide ? 8U : 4U} * (with_addends ? 3 : 2)) {}

  uint64_t size() const { return records_.size() / stride_; }

  Relocation at(uint64_t index) const {
    const uint64_t start = index * stride_;
    const uint64_t info = records_.word(start + (wide_ ? 8 : 4), wide_, "r_info");
    return {.offset = records_.word(start, wide_, "r_offset"),
            .symbol = static_cast<uint32_t>(wide_ ? ELF64_R_SYM(info) : ELF32_R_SYM(info)),
            .type = static_cast<uint32_t>(wide_ ? ELF64_R_TYPE(info) : ELF32_R_TYPE(info))};
  }

  template <class Visit>
  [[gnu::flatten]] void for_each(const Visit& visit) const {
    const RelocationTable table = *this;  // A copy that `visit` cannot change stays in registers.
    const uint64_t count = size();
    if (!wide_ || !records_.is_in_native_order()) {
      for (uint64_t index = 0; index < count; ++index) visit(table.at(index));
      return;
    }
    for (uint64_t offset = 0, end = count * stride_; offset < end; offset += table.stride_) {
      table.records_.prefetch(offset + kBytesAhead);
      const auto raw = table.records_.record<Elf64_Rel>(offset, "r_info");
      visit(Relocation{raw.r_offset, static_cast<uint32_t>(ELF64_R_SYM(raw.r_info)),
                       static_cast<uint32_t>(ELF64_R_TYPE(raw.r_info))});
    }
  }

  RelocationTable without_first(uint64_t count) const {
    RelocationTable rest = *this;
    rest.records_ = records_.from((count < size() ? count : size()) * stride_, "DT_RELACOUNT");
    return rest;
  }

 private:
  // The processor's own reading ahead stops at the end of each page.
  static constexpr uint64_t kBytesAhead = 2048;

  Bytes records_;
  bool wide_ = true;
  uint64_t stride_ = 1;
};

// How many pointers a DT_RELR table adjusts. An even word is an address, and an odd one a bitmap of more.
inline uint64_t count_packed_relocations(const Bytes& table, bool wide) {
  uint64_t count = 0;
  for (uint64_t offset = 0; table.holds(offset, wide ? 8 : 4); offset += wide ? 8 : 4) {
    const uint64_t word = table.word(offset, wide, "DT_RELR");
    count += word & 1 ? static_cast<uint64_t>(std::popcount(word >> 1)) : 1;
  }
  return count;
}

}  // namespace ldwhy
