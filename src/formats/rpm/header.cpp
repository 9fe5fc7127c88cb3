#include "formats/rpm/header.hpp"

#include "support/errors.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kCountsSize = 8;
constexpr uint64_t kEntrySize = 16;
constexpr uint64_t kMagicSize = 8;

RpmHeader header_at(const Bytes& file, uint64_t offset, const char* field) {
  if (!file.slice(offset, kMagicSize, field).view().starts_with("\x8e\xad\xe8\x01"))
    throw FormatError(field, "lacks its magic number");
  return RpmHeader(file.from(offset + kMagicSize, field).view());
}

}  // namespace

RpmHeader::RpmHeader(std::string_view bytes) {
  const Bytes header(bytes, std::endian::big);
  index_ = header.array(kCountsSize, header.u32(0, "the rpm header"), kEntrySize, "the rpm header's index");
  data_ = header.slice(kCountsSize + index_.size(), header.u32(4, "the rpm header"), "the rpm header's data");
}

uint64_t RpmHeader::size() const { return kCountsSize + index_.size() + data_.size(); }

Bytes RpmHeader::entry_of(RpmTag tag) const {
  for (uint64_t at = 0; at < index_.size(); at += kEntrySize) {
    if (index_.u32(at, "a tag") == static_cast<uint32_t>(tag)) return index_.slice(at, kEntrySize, "a tag");
  }
  return {};
}

std::string_view RpmHeader::text(RpmTag tag) const {
  const Bytes entry = entry_of(tag);
  return entry.empty() ? "" : data_.c_string(entry.u32(8, "a tag's offset"), "a text of the rpm header");
}

std::vector<std::string_view> RpmHeader::texts(RpmTag tag) const {
  std::vector<std::string_view> values;
  const Bytes entry = entry_of(tag);
  if (entry.empty()) return values;
  const uint32_t count = entry.u32(12, "a tag's count");
  for (uint64_t at = entry.u32(8, "a tag's offset"); values.size() < count; at += values.back().size() + 1)
    values.push_back(data_.c_string(at, "a list of the rpm header"));
  return values;
}

std::vector<uint32_t> RpmHeader::numbers(RpmTag tag) const {
  std::vector<uint32_t> values;
  const Bytes entry = entry_of(tag);
  if (entry.empty()) return values;
  const Bytes list = data_.array(entry.u32(8, "a tag's offset"), entry.u32(12, "a tag's count"), 4,
                                 "a list of the rpm header");
  for (uint64_t at = 0; at < list.size(); at += 4) values.push_back(list.u32(at, "a number"));
  return values;
}

RpmFile read_rpm_file(std::string_view bytes) {
  constexpr uint64_t kLeadSize = 96;
  if (!has_rpm_magic(bytes)) throw FormatError("the file", "does not start as an rpm does");
  const Bytes file(bytes);
  const uint64_t start =
      round_up(kLeadSize + kMagicSize + header_at(file, kLeadSize, "the rpm signature").size(), 8);
  const RpmHeader header = header_at(file, start, "the rpm header");
  return {header, file.from(start + kMagicSize + header.size(), "the payload").view()};
}

}  // namespace ldwhy
