#include "formats/squashfs.hpp"

#include <map>
#include <set>

#include "formats/squashfs_compression.hpp"
#include "os/parallel.hpp"
#include "support/bytes.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr size_t kSuperblockSize = 96;
constexpr size_t kMetadataBlockSize = 8192;
constexpr size_t kMostMetadataBlocks = 32768;
constexpr uint32_t kNoFragment = 0xffffffff;
constexpr uint32_t kIsStored = uint32_t{1} << 24;  // In the size of a data block: it is not compressed.
constexpr uint16_t kBasicTypes = 7;                // Each has an extended form, with this added.
constexpr uint16_t kDirectory = 1, kFile = 2, kSymlink = 3;

struct Superblock {
  explicit Superblock(const Bytes& image)
      : block_size(image.u32(12, "block_size")),
        fragment_count(image.u32(16, "frag_count")),
        compression(image.u16(20, "compressor")),
        root(image.u64(32, "root_inode")),
        size(image.u64(40, "bytes_used")),
        inode_table(image.u64(64, "inode_table")),
        directory_table(image.u64(72, "dir_table")),
        fragment_table(image.u64(80, "frag_table")) {}

  uint32_t block_size;
  uint32_t fragment_count;
  uint16_t compression;
  uint64_t root;
  uint64_t size;
  uint64_t inode_table;
  uint64_t directory_table;
  uint64_t fragment_table;
};

// The tables are chains of small blocks. Each is unpacked once.
class Metadata {
 public:
  struct Block {
    std::string bytes;
    uint64_t next = 0;
  };

  Metadata(const Bytes& image, uint16_t compression) : image_(image), compression_(compression) {}

  const Block& at(uint64_t offset, const char* field) {
    if (const auto known = blocks_.find(offset); known != blocks_.end()) return known->second;
    if (blocks_.size() == kMostMetadataBlocks) throw FormatError(field, "is larger than any real one");
    const uint16_t header = image_.u16(offset, field);
    const std::string_view packed = image_.slice(offset + 2, header & 0x7fffU, field).view();
    std::string bytes = header & 0x8000U ? std::string(packed.substr(0, kMetadataBlockSize))
                                         : unpack_squashfs_block(compression_, packed, kMetadataBlockSize);
    if (bytes.empty()) throw FormatError(field, "has an empty block");
    return blocks_[offset] = {std::move(bytes), offset + 2 + packed.size()};
  }

 private:
  Bytes image_;
  uint16_t compression_;
  std::map<uint64_t, Block> blocks_;
};

class MetadataCursor {
 public:
  MetadataCursor(Metadata& metadata, uint64_t block, uint64_t offset, const char* field)
      : metadata_(metadata), block_(block), offset_(offset), field_(field) {}

  std::string text(uint64_t length) {
    std::string bytes;
    while (bytes.size() < length) {
      const Metadata::Block& block = metadata_.at(block_, field_);
      if (offset_ > block.bytes.size()) throw FormatError(field_, "is referred to past the end of a block");
      const std::string_view part = std::string_view(block.bytes).substr(offset_, length - bytes.size());
      bytes += part;
      offset_ += part.size();
      if (offset_ < block.bytes.size()) continue;
      block_ = block.next;
      offset_ = 0;
    }
    return bytes;
  }
  uint16_t u16() { return Bytes(text(2), std::endian::little).u16(0, field_); }
  uint32_t u32() { return Bytes(text(4), std::endian::little).u32(0, field_); }
  uint64_t u64() { return Bytes(text(8), std::endian::little).u64(0, field_); }
  void skip(uint64_t length) { text(length); }

 private:
  Metadata& metadata_;
  uint64_t block_;
  uint64_t offset_;
  const char* field_;
};

struct DataBlock {
  uint64_t start = 0;
  uint32_t stored_size = 0;  // 0 for one of zeros.
};

// Where a file's bytes are: whole blocks, and then perhaps a piece of a block that it shares.
struct FileLayout {
  size_t member = 0;
  uint64_t start = 0;
  std::vector<uint32_t> stored_sizes{};
  uint32_t tail_offset = 0;
};

// The files that end in one shared block, or a file that ends in none.
struct FileGroup {
  std::optional<DataBlock> fragment;
  std::vector<FileLayout> files{};
};

class SquashReader {
 public:
  SquashReader(const Bytes& image, Unpacker& unpacker)
      : image_(image), super_(image), metadata_(image, super_.compression), unpacker_(unpacker) {}

  Members read() {
    for (pending_.push_back({super_.root, "."}); !pending_.empty();) {
      const Entry entry = std::move(pending_.back());
      pending_.pop_back();
      read_inode(entry);
    }
    if (members_[0].kind != MemberKind::Directory) throw FormatError("root_inode", "is no folder");
    parallel_for(groups_.size(), [&](size_t i) { unpack(groups_[i]); });
    return std::move(members_);
  }

 private:
  struct Entry {
    uint64_t inode = 0;
    std::string name;
  };

  void read_inode(const Entry& entry) {
    MetadataCursor inode(metadata_, super_.inode_table + (entry.inode >> 16), entry.inode & 0xffff,
                         "the inode table");
    const uint16_t type = inode.u16();
    if (type == 0 || type > 2 * kBasicTypes)
      throw FormatError(format("the member {}", entry.name), "is of no known type");
    const bool is_extended = type > kBasicTypes;
    MemberHeader header{entry.name, MemberKind::Special};
    // The file system is mounted without setuid.
    header.attributes.mode = inode.u16() & 0777U;
    inode.skip(12);  // The owner, the group, the time and the inode's number.
    switch (is_extended ? type - kBasicTypes : type) {
      case kFile: return read_file(inode, is_extended, std::move(header));
      case kDirectory:
        header.kind = MemberKind::Directory;
        members_.push_back(unpacker_.count_member(std::move(header)));
        if (!folders_.insert(entry.inode).second)
          throw FormatError(format("the folder {}", entry.name), "is listed twice");
        return read_directory(inode, is_extended, entry.name);
      case kSymlink: {
        header.kind = MemberKind::Symlink;
        inode.skip(4);
        const uint32_t length = inode.u32();
        if (length > kMetadataBlockSize) throw FormatError("a symlink's target", "is longer than any path");
        header.target = inode.text(length);
        break;
      }
      default: break;
    }
    members_.push_back(unpacker_.count_member(std::move(header)));
  }

  void read_directory(MetadataCursor& inode, bool is_extended, const std::string& folder) {
    constexpr uint64_t kDots = 3;  // The size counts entries for `.` and `..`, which are not stored.
    constexpr uint64_t kHeaderSize = 12;
    constexpr uint64_t kEntrySize = 8;
    uint64_t size = 0;
    uint64_t block = 0;
    if (is_extended) {
      inode.skip(4);
      size = inode.u32();
      block = inode.u32();
      inode.skip(6);
    } else {
      block = inode.u32();
      inode.skip(4);
      size = inode.u16();
    }
    MetadataCursor list(metadata_, super_.directory_table + block, inode.u16(), "the directory table");
    for (uint64_t used = kDots; used < size;) {
      const uint64_t count = uint64_t{list.u32()} + 1;
      const uint64_t inode_block = list.u32();
      list.skip(4);
      used += kHeaderSize;
      for (uint64_t i = 0; i < count; ++i) {
        const uint16_t offset = list.u16();
        list.skip(4);
        const std::string name = list.text(uint64_t{list.u16()} + 1);
        used += kEntrySize + name.size();
        if (used > size || name.size() > 256 || has_slash(name) || has(name, '\0') || name == "." ||
            name == "..")
          throw FormatError(format("the folder {}", folder), "has a malformed entry");
        pending_.push_back({inode_block << 16 | offset, join_path(folder, name)});
        unpacker_.limit_members(listed_ += 1 + folder.size() / 256);
      }
    }
  }

  void read_file(MetadataCursor& inode, bool is_extended, MemberHeader header) {
    FileLayout file{.member = members_.size(), .start = is_extended ? inode.u64() : inode.u32()};
    if (is_extended) {
      header.size = inode.u64();
      inode.skip(12);
    }
    const uint32_t fragment = inode.u32();
    file.tail_offset = inode.u32();
    if (is_extended) {
      inode.skip(4);
    } else {
      header.size = inode.u32();
    }
    header.kind = MemberKind::File;
    const uint64_t size = members_.emplace_back(unpacker_.count_member(std::move(header))).size;
    const uint64_t blocks =
        (fragment == kNoFragment ? round_up(size, super_.block_size) : size) / super_.block_size;
    for (uint64_t i = 0; i < blocks; ++i) file.stored_sizes.push_back(inode.u32());
    group_for(fragment).files.push_back(std::move(file));
  }

  FileGroup& group_for(uint32_t fragment) {
    constexpr uint64_t kEntrySize = 16;
    constexpr uint64_t kEntriesInBlock = kMetadataBlockSize / kEntrySize;
    constexpr const char* kField = "the fragment table";
    if (fragment == kNoFragment) return groups_.emplace_back();
    if (const auto known = groups_by_fragment_.find(fragment); known != groups_by_fragment_.end())
      return groups_[known->second];
    if (fragment >= super_.fragment_count) throw FormatError(kField, "lacks a fragment that a file ends in");
    unpacker_.count_bytes(super_.block_size);
    const uint64_t block =
        image_.from(super_.fragment_table, kField).u64(fragment / kEntriesInBlock * 8, kField);
    MetadataCursor entry(metadata_, block, fragment % kEntriesInBlock * kEntrySize, kField);
    groups_by_fragment_[fragment] = groups_.size();
    return groups_.emplace_back(FileGroup{DataBlock{entry.u64(), entry.u32()}});
  }

  std::string read_block(const DataBlock& block) const {
    const std::string_view packed =
        image_.slice(block.start, block.stored_size & ~kIsStored, "a data block").view();
    if (packed.size() > super_.block_size) throw FormatError("a data block", "is larger than block_size");
    return block.stored_size & kIsStored
               ? std::string(packed)
               : unpack_squashfs_block(super_.compression, packed, super_.block_size);
  }

  void unpack(const FileGroup& group) {
    const std::string shared = group.fragment ? read_block(*group.fragment) : "";
    for (const FileLayout& file : group.files) {
      Member& member = members_[file.member];
      uint64_t start = file.start;
      size_t index = 0;
      std::string bytes;
      member.content = unpacker_.read_blocks(member, [&]() -> std::optional<ArchiveReader::Block> {
        while (index < file.stored_sizes.size() && file.stored_sizes[index] == 0) ++index;
        const uint64_t offset = uint64_t{index} * super_.block_size;
        if (offset >= member.size) return std::nullopt;
        const uint64_t length = std::min<uint64_t>(member.size - offset, super_.block_size);
        if (index++ == file.stored_sizes.size())
          return {{offset, Bytes(shared).slice(file.tail_offset, length, "a file's fragment").view()}};
        bytes = read_block({start, file.stored_sizes[index - 1]});
        start += file.stored_sizes[index - 1] & ~kIsStored;
        if (bytes.size() != length)
          throw FormatError(format("the member {}", member.name), "has a block of the wrong size");
        return {{offset, bytes}};
      });
    }
  }

  Bytes image_;
  Superblock super_;
  Metadata metadata_;
  Unpacker& unpacker_;
  std::vector<Entry> pending_;
  uint64_t listed_ = 0;
  std::set<uint64_t> folders_;
  Members members_;
  std::vector<FileGroup> groups_;
  std::map<uint32_t, size_t> groups_by_fragment_;
};

}  // namespace

bool starts_like_squashfs(std::string_view bytes) {
  if (!bytes.starts_with("hsqs") || bytes.size() < kSuperblockSize) return false;
  const Bytes super(bytes, std::endian::little);
  const uint16_t block_log = super.u16(22, "block_log");
  return super.u32(28, "version") == 4 && block_log >= 12 && block_log <= 20 &&
         super.u32(12, "block_size") == uint32_t{1} << block_log;
}

Members unpack_squashfs(std::string_view image, Unpacker& unpacker) {
  if (!starts_like_squashfs(image)) throw FormatError("the superblock", "is not that of SquashFS 4.0");
  const Bytes bytes(image, std::endian::little);
  const Superblock super(bytes);
  if (super.size > image.size()) {
    throw FormatError("its file system",
                      format("is cut short: it has {} of {} bytes", image.size(), super.size));
  }
  if (const std::string_view name = unreadable_squashfs_compression(super.compression); !name.empty()) {
    throw UsageError(format("{}: not examined: ldwhy cannot read a SquashFS that is compressed with {}",
                            unpacker.file.path, name));
  }
  return SquashReader(bytes, unpacker).read();
}

}  // namespace ldwhy
