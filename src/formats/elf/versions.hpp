#pragma once

#include "formats/binary.hpp"
#include "formats/elf/file.hpp"

namespace ldwhy {

// One entry of DT_VERDEF, or of DT_VERNEED, in which case `file` names the library.
struct Version {
  std::string_view name;
  std::string_view file{};
  uint32_t hash = 0;
  uint16_t index = 0;
  bool weak = false;
  bool base = false;
  bool hidden = false;

  bool same_name(const Version& other) const { return hash == other.hash && name == other.name; }
};

inline VersionNeed as_need(const Version* version) {
  return version ? VersionNeed{version->name, version->file, version->weak} : VersionNeed();
}

// GNU symbol versioning.
class SymbolVersions {
 public:
  static constexpr uint16_t kHiddenBit = 0x8000;
  static constexpr uint16_t kIndexMask = 0x7fff;

  SymbolVersions() = default;
  // A table that the file lacks is empty.
  SymbolVersions(Bytes versym, Bytes verdef, Bytes verneed, const Bytes& strings);

  const std::vector<Version>& defined() const { return defined_; }
  const std::vector<Version>& needed() const { return needed_; }
  bool defines(const Version& wanted) const;
  // glibc ignores DT_VERSYM in a file that has neither of the other tables.
  bool in_use() const { return !versym_.empty() && !slots_.empty(); }

  // The symbol's DT_VERSYM entry, hidden bit included.
  uint16_t entry(uint32_t symbol) const {
    return versym_.empty() ? uint16_t{VER_NDX_GLOBAL} : versym_.u16(uint64_t{symbol} * 2, "DT_VERSYM");
  }
  bool is_default(uint32_t symbol) const { return !(entry(symbol) & kHiddenBit); }
  // Null for a symbol without a version.
  const Version* of_symbol(uint32_t symbol) const {
    const size_t index = entry(symbol) & kIndexMask;
    if (index >= slots_.size() || slots_[index] == 0) return nullptr;
    const size_t position = slots_[index] - 1;
    return position < needed_.size() ? &needed_[position] : &defined_[position - needed_.size()];
  }

 private:
  Bytes versym_;
  std::vector<Version> defined_;
  std::vector<Version> needed_;
  std::vector<uint32_t> slots_;  // By version index: 1 + the position in needed_ followed by defined_.
};

}  // namespace ldwhy
