#pragma once

#include <optional>

#include "files/memory_tree.hpp"
#include "os/open_file.hpp"
#include "support/text.hpp"

struct archive;

namespace ldwhy {

// A package on this machine's disk, open for reading by several threads.
class ArchiveFile {
 public:
  // Throws UsageError.
  explicit ArchiveFile(const std::string& typed_path)
      : path(typed_path), content(OpenFile::for_reading(path)), size(content->size()) {}
  // For a folder that stands for a package. It has no content of its own.
  ArchiveFile(const std::string& typed_path, uint64_t bytes) : path(typed_path), size(bytes) {}

  std::string path;
  std::optional<OpenFile> content;
  uint64_t size;
};

// A tar may be compressed with gzip, bzip2, xz or zstd.
enum class ArchiveFormat : uint8_t { Zip, Tar, Ar, Iso };
enum class MemberKind : uint8_t { File, Directory, Symlink, HardLink, Special };

struct MemberHeader {
  std::string name;
  MemberKind kind = MemberKind::File;
  std::string target{};
  uint64_t size = 0;
  FileAttributes attributes{};
};

// Goes through an archive once, member by member. Throws FormatError where it is damaged.
class ArchiveReader {
 public:
  struct Block {
    uint64_t offset = 0;
    std::string_view bytes;
  };

  ArchiveReader(const ArchiveFile& file, ArchiveFormat format);
  // Reads the current member of `outer` as a tar.
  explicit ArchiveReader(ArchiveReader* outer);
  // Reads a tar, zip, 7z or cpio file, or a single compressed file as one member. `bytes` must outlive it.
  explicit ArchiveReader(std::string_view bytes);

  // Skips what is left of the current member.
  std::optional<MemberHeader> next_member();
  // Valid until the next call. A sparse member has gaps between its blocks.
  std::optional<Block> next_block();
  // The block that next_block will return, or nothing.
  std::string_view peek();
  // Lets a tar end with the last byte of a file, as readers of container images do.
  void allow_missing_padding() { allows_missing_padding_ = true; }

 private:
  struct Source;

  void open(ArchiveFormat format);
  [[noreturn]] void fail() const;
  bool ends_without_padding();

  std::shared_ptr<Source> source_;
  std::shared_ptr<archive> archive_;
  std::string member_;
  std::optional<Block> peeked_;
  bool member_ended_ = false;
  bool allows_missing_padding_ = false;
  bool has_ended_ = false;
  int64_t member_end_ = 0;  // In the tar, before the padding.
};

// Of gzip, bzip2, xz or zstd.
inline bool has_compression_magic(std::string_view head) {
  return starts_with_any(head, {"\x1f\x8b", "BZh", "\xfd\x37zXZ", "\x28\xb5\x2f\xfd"});
}
// Whether a file that starts so is a tar, or is compressed as one could be.
bool may_be_tar(std::string_view head);
// A zip, 7z or cpio file.
bool starts_like_archive(std::string_view head);

}  // namespace ldwhy
