#include "files/unpacker.hpp"

#include <atomic>
#include <climits>
#include <ranges>

#include "os/parallel.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// Of a larger file that is neither ELF, PE, a static library, a script nor a jar, only the start can matter.
constexpr uint64_t kLargestDataFile = uint64_t{64} << 20;
constexpr uint64_t kStartOfDataFile = 4096;
// Each has its own copy of the zip's directory.
constexpr size_t kMostZipReaders = 8;

// As tar does, this takes an absolute name as relative.
std::string confined(std::string_view name) {
  if (name.size() >= PATH_MAX) throw FormatError("a member's name", "is longer than any path");
  std::string tidy = without_dots(name.substr(std::min(name.find_first_not_of('/'), name.size())));
  if (is_within(tidy, "..")) throw FormatError(format("the member {}", name), "leads outside the package");
  return tidy;
}

}  // namespace

const Member* find_member(const Members& members, std::string_view name) {
  for (const Member& member : std::views::reverse(members)) {
    if (member.name == name) return &member;
  }
  return nullptr;
}

Unpacker::Unpacker(const ArchiveFile& archive_file, std::shared_ptr<Spool> spool)
    : file(archive_file),
      most_bytes_(std::min(kMostBytes, kAlwaysAllowedBytes + kMostCompression * archive_file.size)),
      spool_(std::move(spool)) {}

void Unpacker::limit_members(uint64_t count) const {
  if (count > kMostMembers) {
    throw UsageError(format("{}: has more than the limit of {} members", file.path, kMostMembers));
  }
}

void Unpacker::count_bytes(uint64_t size) {
  if (size > most_bytes_ - bytes_) {
    throw UsageError(format("{}: unpacks to more than the limit of {} GiB for a package of its size",
                            file.path, most_bytes_ >> 30));
  }
  bytes_ += size;
}

Member Unpacker::count_member(MemberHeader header) {
  limit_members(++members_);
  // Names are held in memory, so a long one counts as several members.
  members_ += (header.name.size() + header.target.size()) / 256;
  count_bytes(header.size);
  header.name = confined(header.name);
  if (header.kind == MemberKind::HardLink) header.target = confined(header.target);
  return {std::move(header)};
}

FileContent Unpacker::read_content(ArchiveReader& reader, const MemberHeader& header) {
  if (header.kind != MemberKind::File) return {};
  return read_blocks(header, [&] { return reader.next_block(); });
}

FileContent Unpacker::read_blocks(const MemberHeader& header,
                                  const std::function<std::optional<ArchiveReader::Block>()>& next_block) {
  auto block = next_block();
  const std::string_view head = block ? block->bytes : "";
  const bool may_hold_code =
      starts_with_any(head, {"\177ELF", "MZ", "!<arch>", "#!"}) || header.name.ends_with(".jar");
  if (header.size > kLargestDataFile && !may_hold_code) {
    const Spool::Room room = spool_->reserve(kStartOfDataFile);
    room.write(0, head.substr(0, kStartOfDataFile));
    return room.content;
  }
  const Spool::Room room = spool_->reserve(header.size);
  for (; block; block = next_block()) {
    if (block->offset > header.size || block->bytes.size() > header.size - block->offset) {
      throw FormatError(format("the member {}", header.name), "is larger than its header says");
    }
    room.write(block->offset, block->bytes);
  }
  return room.content;
}

Member Unpacker::read_member(ArchiveReader& reader, MemberHeader header) {
  Member member = count_member(std::move(header));
  member.content = read_content(reader, member);
  return member;
}

Members Unpacker::read_inner_tar(ArchiveReader& outer) {
  ArchiveReader reader(&outer);
  return read_members(reader);
}

Members Unpacker::read_members(ArchiveReader& reader) {
  Members members;
  while (auto header = reader.next_member()) members.push_back(read_member(reader, std::move(*header)));
  return members;
}

Members Unpacker::read_zip() {
  // The headers come first, so that a limit is enforced before anything is inflated.
  Members members;
  for (ArchiveReader reader(file, ArchiveFormat::Zip); auto header = reader.next_member();) {
    if (is_absolute(header->name)) {
      throw FormatError(format("the member {}", header->name), "leads outside the package");
    }
    members.push_back(count_member(std::move(*header)));
  }
  std::atomic<size_t> next = 0;
  parallel_for(kMostZipReaders, [&](size_t /*reader*/) {
    if (next >= members.size()) return;
    ArchiveReader reader(file, ArchiveFormat::Zip);
    for (size_t passed = 0, index = next++; index < members.size(); index = next++) {
      for (; passed <= index; ++passed) {
        if (!reader.next_member()) throw UsageError(file.path + ": changed while it was read");
      }
      members[index].content = read_content(reader, members[index]);
    }
  });
  return members;
}

}  // namespace ldwhy
