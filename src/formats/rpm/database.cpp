#include "formats/rpm/database.hpp"

#include "formats/sqlite.hpp"
#include "support/bytes.hpp"
#include "support/errors.hpp"

namespace ldwhy {
namespace {

// Source: rpm's lib/backend/ndb/rpmpkg.c.
Strings headers_in_ndb(const Bytes& file) {
  constexpr uint64_t kPageSize = 4096;
  constexpr uint64_t kBlockSize = 16;
  const Bytes slots = file.array(0, file.u32(12, "the count of slot pages"), kPageSize, "the slots");
  Strings headers;
  uint64_t total = 0;
  for (uint64_t at = 2 * kBlockSize; at < slots.size(); at += kBlockSize) {
    if (slots.u32(at + 4, "a slot") == 0) continue;
    const Bytes blob = file.from(slots.u32(at + 8, "a slot") * kBlockSize, "a slot's blob");
    if (!blob.view().starts_with("BlbS")) throw FormatError("a slot's blob", "lacks its magic number");
    total += headers.emplace_back(blob.slice(kBlockSize, blob.u32(12, "a blob"), "a blob").view()).size();
    if (total > file.size()) throw FormatError("the blobs", "overlap");
  }
  return headers;
}

// A hash database. Source: Berkeley DB's dbinc/db_page.h.
class BerkeleyFile {
 public:
  static constexpr uint32_t kMagic = 0x061561;

  explicit BerkeleyFile(const Bytes& file) : file_(file), page_size_(file.u32(20, "the page size")) {
    if (page_size_ < 512) throw FormatError("the page size", "is too small");
  }

  Strings values() {
    constexpr uint8_t kUnsortedHashPage = 2;
    constexpr uint8_t kHashPage = 13;
    Strings found;
    for (uint64_t number = 1; number <= file_.u32(32, "the last page"); ++number) {
      const Bytes page = page_at(number);
      const uint8_t type = page.u8(25, "a page's type");
      if (type != kHashPage && type != kUnsortedHashPage) continue;
      // Keys and values take turns, and fill the page from its end.
      for (uint64_t i = 1; i < page.u16(20, "a page's entries"); i += 2) {
        const uint64_t start = page.u16(kPageHeader + 2 * i, "an entry");
        std::string value =
            value_of(page.slice(start, page.u16(kPageHeader + 2 * i - 2, "an entry") - start, "an entry"));
        // rpm keeps a counter among the headers.
        if (value.size() > sizeof(uint32_t)) found.push_back(std::move(value));
      }
    }
    return found;
  }

 private:
  static constexpr uint64_t kPageHeader = 26;

  Bytes page_at(uint64_t number) const { return file_.slice(number * page_size_, page_size_, "a page"); }

  std::string_view counted(const Bytes& piece) {
    total_ += kPageHeader + piece.size();
    if (total_ > 2 * file_.size()) throw FormatError("the pages", "form a ring");
    return piece.view();
  }

  std::string value_of(const Bytes& entry) {
    constexpr uint8_t kOnOtherPages = 3;
    if (entry.u8(0, "an entry") != kOnOtherPages) return std::string(counted(entry.from(1, "an entry")));
    std::string value;
    for (uint32_t next = entry.u32(4, "an entry"); next != 0;) {
      const Bytes page = page_at(next);
      value += counted(page.slice(kPageHeader, page.u16(22, "a page's length"), "a page's length"));
      next = page.u32(16, "the next page");
    }
    return value;
  }

  Bytes file_;
  uint64_t page_size_;
  uint64_t total_ = 0;
};

}  // namespace

Strings headers_in_rpm_database(std::string_view bytes, std::string_view log) {
  if (has_sqlite_magic(bytes)) return sqlite_column(bytes, log, "Packages", 1);
  if (bytes.starts_with("RpmP")) return headers_in_ndb(Bytes(bytes, std::endian::little));
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const Bytes file(bytes, order);
    if (file.u32(12, "the magic number") == BerkeleyFile::kMagic) return BerkeleyFile(file).values();
  }
  throw FormatError("the magic number", "is that of no database of rpm's");
}

}  // namespace ldwhy
