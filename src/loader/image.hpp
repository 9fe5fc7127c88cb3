#pragma once

#include "files/file_tree.hpp"
#include "formats/elf/notes.hpp"
#include "loader/references.hpp"
#include "support/memo.hpp"

namespace ldwhy {

// One file, parsed as far as it allows, and shared by every process that loads it.
class Image {
 public:
  Image(FileContent content, const FileStatus& file_status);
  // A program that exists nowhere and needs only the C library.
  Image(const ElfHeader& like, std::string_view c_library);

  FileStatus status;
  std::optional<ElfHeader> header;
  std::optional<ElfFile> elf;
  std::optional<DynamicInfo> dynamic;
  const Architecture* architecture = nullptr;
  ElfNotes notes;
  std::string damage;  // Why parsing stopped, naming the field.

  std::string_view bytes() const { return content_.bytes; }
  const Segment* find_segment(uint32_t type) const { return elf ? elf->find_segment(type) : nullptr; }
  // Meant to be started rather than opened. Some libraries, such as libc.so.6, can be started too.
  bool is_program() const;
  bool wants_executable_stack() const;
  // Whether the two could be in one process.
  bool fits_with(const Image& other) const;
  // Needs `dynamic` and `architecture`. Throws FormatError if a relocation or its symbol is damaged.
  const References& references(ReferenceFilter filter) const;

 private:
  FileContent content_;
  Lazy<References> all_references_;
  Lazy<References> fallible_references_;
};

// Maps and parses each file once, whatever paths lead to it.
class ImageCache {
 public:
  explicit ImageCache(const FileTree& files) : files_(files) {}

  // Fails with EISDIR for a folder, and ENODEV for a FIFO, socket or device.
  IoResult<const Image*> open(std::string_view name) const;
  // For the regular files of a listing, most of which are not ELF. One that is refused fails with ENOEXEC.
  IoResult<const Image*> open_if(const std::string& path, HeadTest accepts) const;
  // For a file that the user named: throws UsageError instead.
  const Image& open_named(const std::string& path) const;

 private:
  const FileTree& files_;
  Memo<IoResult<const Image*>> by_path_;
  Memo<IoResult<std::unique_ptr<Image>>, FileId, FileIdHash> by_identity_;
};

}  // namespace ldwhy
