#pragma once

#include <functional>

#include "files/archive_reader.hpp"
#include "files/spool.hpp"

namespace ldwhy {

// Its name, and the target of a hard link, are relative and free of dots.
struct Member : MemberHeader {
  FileContent content{};
};
using Members = std::vector<Member>;

// Null if there is none. Of two with one name, the later counts.
const Member* find_member(const Members& members, std::string_view name);

// Unpacks one package, and the archives within it, under one set of limits. Throws UsageError past a limit,
// and FormatError for damage, which includes a name that leads outside.
class Unpacker {
 public:
  static constexpr uint64_t kMostMembers = 1'000'000;
  static constexpr uint64_t kAlwaysAllowedBytes = uint64_t{8} << 30;
  static constexpr uint64_t kMostCompression = 20;
  static constexpr uint64_t kMostBytes = uint64_t{128} << 30;

  // Packages that are open at once share a spool, so that they do not each fill memory.
  explicit Unpacker(const ArchiveFile& archive_file,
                    std::shared_ptr<Spool> spool = std::make_shared<Spool>());

  const ArchiveFile& file;

  // Holds it against the limits, and leaves its content unread.
  Member count_member(MemberHeader header);
  void count_bytes(uint64_t size);
  // Of a member that has been counted, from blocks in rising order. Several threads may call it at once.
  FileContent read_blocks(const MemberHeader& header,
                          const std::function<std::optional<ArchiveReader::Block>()>& next_block);
  // The current member of `reader`.
  Member read_member(ArchiveReader& reader, MemberHeader header);
  // The current member of `outer`, which is a tar.
  Members read_inner_tar(ArchiveReader& outer);
  // All that is left in `reader`.
  Members read_members(ArchiveReader& reader);
  // The whole file, on all cores.
  Members read_zip();
  // For a tree that is being filled: the folders that names imply count as members too.
  void limit_members(uint64_t count) const;

 private:
  FileContent read_content(ArchiveReader& reader, const MemberHeader& header);

  uint64_t most_bytes_;
  uint64_t bytes_ = 0;
  uint64_t members_ = 0;
  std::shared_ptr<Spool> spool_;
};

}  // namespace ldwhy
