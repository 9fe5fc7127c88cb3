#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ldwhy {

struct ArchiveMember {
  std::string_view name;  // In a thin archive, the path of the member's file from the archive's folder.
  std::string_view data;  // Empty in a thin archive.
  uint64_t offset = 0;
};

struct ArchiveSymbol {
  std::string_view name;
  uint64_t member_offset = 0;
};

bool has_archive_magic(std::string_view bytes);

// A static library in the GNU, thin or BSD form. The views point into the file.
class ArArchive {
 public:
  explicit ArArchive(std::string_view bytes);

  bool is_thin() const { return thin_; }
  std::vector<ArchiveMember> members() const;
  ArchiveMember member_at(uint64_t offset) const;
  // The symbols that members define, from the GNU index. Empty if the archive has none.
  std::vector<ArchiveSymbol> index() const;

 private:
  // As it is stored: its name is not yet looked up, and it may be one of the archive's own tables.
  ArchiveMember record_at(uint64_t offset) const;

  std::string_view bytes_;
  bool thin_;
  std::string_view index_;
  bool wide_index_ = false;
  std::string_view long_names_;
  uint64_t first_member_ = 0;
};

}  // namespace ldwhy
