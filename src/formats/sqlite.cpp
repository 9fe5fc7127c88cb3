#include "formats/sqlite.hpp"

#include <array>
#include <map>
#include <set>

#include "support/bytes.hpp"
#include "support/errors.hpp"

// Source: SQLite's "Database File Format".
namespace ldwhy {
namespace {

uint64_t take_varint(const Bytes& bytes, uint64_t& at) {
  uint64_t value = 0;
  for (int i = 0; i < 8; ++i) {
    const uint8_t byte = bytes.u8(at++, "a number");
    value = value << 7 | (byte & 0x7fU);
    if (byte < 0x80) return value;
  }
  return value << 8 | bytes.u8(at++, "a number");
}

std::string_view column_of(std::string_view row, size_t column) {
  constexpr std::array<uint8_t, 12> kSizesOfNumbers{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0};
  const Bytes record(row);
  uint64_t at = 0;
  uint64_t start = take_varint(record, at);
  std::string_view value;
  for (size_t i = 0; i <= column; ++i, start += value.size()) {
    const uint64_t type = take_varint(record, at);
    const uint64_t size = type < kSizesOfNumbers.size() ? kSizesOfNumbers[type] : (type - 12) / 2;
    value = record.slice(start, size, "a column").view();
  }
  return value;
}

class SqliteFile {
 public:
  SqliteFile(std::string_view bytes, std::string_view log) : file_(bytes, std::endian::big) {
    const uint16_t stated = file_.u16(16, "the page size");
    page_size_ = stated == 1 ? 65536 : stated;
    if (page_size_ < 512) throw FormatError("the page size", "is too small");
    usable_ = page_size_ - file_.u8(20, "the reserved space");
    apply_log(Bytes(log, std::endian::big));
  }

  Strings rows_under(uint32_t root) {
    constexpr uint8_t kInnerPage = 5;
    constexpr uint8_t kLeafPage = 13;
    Strings rows;
    for (std::vector<uint32_t> pending{root}; !pending.empty();) {
      const uint64_t header = pending.back() == 1 ? 100 : 0;
      const Bytes page = take_page(pending.back());
      pending.pop_back();
      const uint8_t type = page.u8(header, "a page's type");
      if (type != kInnerPage && type != kLeafPage)
        throw FormatError("a page of a table", "is of another type");
      if (type == kInnerPage) pending.push_back(page.u32(header + 8, "a child page"));
      for (uint64_t i = 0; i < page.u16(header + 3, "the count of cells"); ++i) {
        const Bytes cell =
            page.from(page.u16(header + (type == kLeafPage ? 8 : 12) + 2 * i, "a cell"), "a cell");
        if (type == kLeafPage) {
          rows.push_back(row_in(cell));
        } else {
          pending.push_back(cell.u32(0, "a child page"));
        }
      }
    }
    return rows;
  }

 private:
  // The frames of the log's current round count, up to its last commit.
  void apply_log(const Bytes& log) {
    constexpr uint64_t kLogHeader = 32;
    constexpr uint64_t kFrameHeader = 24;
    std::vector<std::pair<uint32_t, Bytes>> written;
    for (uint64_t at = kLogHeader; log.holds(at, kFrameHeader + page_size_);
         at += kFrameHeader + page_size_) {
      if (log.u64(at + 8, "a salt") != log.u64(16, "a salt")) break;
      written.emplace_back(log.u32(at, "a frame"), log.slice(at + kFrameHeader, page_size_, "a frame"));
      if (log.u32(at + 4, "a frame") == 0) continue;
      for (const auto& [number, page] : written) logged_[number] = page;
      written.clear();
    }
    room_ = file_.size() + log.size();
  }

  Bytes take_page(uint32_t number) {
    if (number == 0 || !taken_.insert(number).second) throw FormatError("the pages", "form a ring");
    const auto logged = logged_.find(number);
    return logged != logged_.end() ? logged->second
                                   : file_.slice((number - 1) * page_size_, page_size_, "a page");
  }

  std::string row_in(const Bytes& cell) {
    uint64_t at = 0;
    const uint64_t size = take_varint(cell, at);
    take_varint(cell, at);  // The row's key.
    if (size > room_) throw FormatError("the rows", "are larger than the file");
    room_ -= size;
    const uint64_t most = usable_ - 35;
    const uint64_t least = (usable_ - 12) * 32 / 255 - 23;
    uint64_t here = size <= most ? size : least + (size - least) % (usable_ - 4);
    if (here > most) here = least;
    std::string row(cell.slice(at, here, "a row").view());
    for (uint32_t next = here < size ? cell.u32(at + here, "an overflow page") : 0; row.size() < size;) {
      const Bytes page = take_page(next);
      row += page.slice(4, std::min(usable_ - 4, size - row.size()), "an overflow page").view();
      next = page.u32(0, "an overflow page");
    }
    return row;
  }

  Bytes file_;
  uint64_t page_size_ = 0;
  uint64_t usable_ = 0;
  uint64_t room_ = 0;
  std::map<uint32_t, Bytes> logged_;
  std::set<uint32_t> taken_;
};

}  // namespace

Strings sqlite_column(std::string_view bytes, std::string_view log, std::string_view table, size_t column) {
  SqliteFile file(bytes, log);
  // The schema's columns are the type, the name, the table's name and its root page.
  for (const std::string& entry : file.rows_under(1)) {
    if (column_of(entry, 0) != "table" || column_of(entry, 1) != table) continue;
    uint32_t root = 0;
    for (const char byte : column_of(entry, 3)) root = root << 8 | static_cast<uint8_t>(byte);
    Strings values = file.rows_under(root);
    for (std::string& value : values) value = std::string(column_of(value, column));
    return values;
  }
  throw FormatError("the table " + std::string(table), "is missing");
}

}  // namespace ldwhy
