#include "formats/ar_archive.hpp"

#include "support/bytes.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kMagic = "!<arch>\n";
constexpr std::string_view kThinMagic = "!<thin>\n";
constexpr uint64_t kHeaderSize = 60;

uint64_t decimal(std::string_view text, const char* field) {
  const auto number = parse_number(trim(text));
  if (!number) throw FormatError(field, "is not a number");
  return *number;
}

bool is_table(std::string_view name) { return name == "/" || name == "/SYM64/" || name == "//"; }

uint64_t offset_after(const ArchiveMember& record) {
  return round_up(record.offset + kHeaderSize + record.data.size(), 2);
}

}  // namespace

bool has_archive_magic(std::string_view bytes) {
  return bytes.starts_with(kMagic) || bytes.starts_with(kThinMagic);
}

ArArchive::ArArchive(std::string_view bytes)
    : bytes_(bytes), thin_(bytes.starts_with(kThinMagic)), first_member_(kMagic.size()) {
  if (!has_archive_magic(bytes)) throw FormatError("the archive's magic string", "is missing");
  while (first_member_ < bytes.size()) {
    const ArchiveMember record = record_at(first_member_);
    if (!is_table(record.name)) break;
    (record.name == "//" ? long_names_ : index_) = record.data;
    wide_index_ = wide_index_ || record.name == "/SYM64/";
    first_member_ = offset_after(record);
  }
}

ArchiveMember ArArchive::record_at(uint64_t offset) const {
  const std::string_view header = Bytes(bytes_).slice(offset, kHeaderSize, "a member's header").view();
  if (!header.ends_with("`\n")) throw FormatError("ar_fmag", "does not end a member's header");
  const std::string_view name = trim(header.substr(0, 16));
  const uint64_t stored = thin_ && !is_table(name) ? 0 : decimal(header.substr(48, 10), "ar_size");
  return {name, Bytes(bytes_).slice(offset + kHeaderSize, stored, "ar_size").view(), offset};
}

ArchiveMember ArArchive::member_at(uint64_t offset) const {
  const ArchiveMember record = record_at(offset);
  ArchiveMember member = record;
  if (record.name.starts_with("#1/")) {
    const uint64_t length = decimal(record.name.substr(3), "ar_name");
    member.name = Bytes(record.data).slice(0, length, "ar_name").view();
    member.name = member.name.substr(0, member.name.find('\0'));
    member.data.remove_prefix(length);
    return member;
  }
  if (record.name.starts_with('/')) {
    const std::string_view digits = record.name.substr(1, record.name.find_first_not_of(kDigits, 1) - 1);
    member.name = Bytes(long_names_).from(decimal(digits, "ar_name"), "ar_name").view();
    member.name = member.name.substr(0, member.name.find('\n'));
  }
  if (member.name.ends_with('/')) member.name.remove_suffix(1);
  return member;
}

std::vector<ArchiveMember> ArArchive::members() const {
  std::vector<ArchiveMember> members;
  for (uint64_t offset = first_member_; offset < bytes_.size();) {
    const ArchiveMember record = record_at(offset);
    offset = offset_after(record);
    if (is_table(record.name)) continue;
    if (const ArchiveMember member = member_at(record.offset); !member.name.starts_with("__.SYMDEF")) {
      members.push_back(member);
    }
  }
  return members;
}

std::vector<ArchiveSymbol> ArArchive::index() const {
  if (index_.empty()) return {};
  constexpr const char* kField = "the archive's symbol count";
  const Bytes table(index_, std::endian::big);
  const uint64_t word = wide_index_ ? 8 : 4;
  const Bytes offsets = table.array(word, table.word(0, wide_index_, kField), word, kField);
  std::vector<ArchiveSymbol> symbols;
  uint64_t name_offset = word + offsets.size();
  for (uint64_t position = 0; position < offsets.size(); position += word) {
    symbols.push_back({table.c_string(name_offset, kField), offsets.word(position, wide_index_, kField)});
    name_offset += symbols.back().name.size() + 1;
  }
  return symbols;
}

}  // namespace ldwhy
