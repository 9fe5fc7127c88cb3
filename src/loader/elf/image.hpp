#pragma once

#include <typeinfo>

#include "files/file_tree.hpp"
#include "formats/elf/notes.hpp"
#include "loader/elf/references.hpp"
#include "support/memo.hpp"

namespace ldwhy {

// One file, parsed as far as it allows, and shared by every process that loads it.
class Image final : public Binary {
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

  Kind kind() const override;
  std::string_view bytes() const override { return content_.bytes; }
  std::string machine() const override { return header ? machine_name(*header) : ""; }
  bool fits_with(const Binary& other) const override;
  std::string_view damage() const override { return damage_; }
  std::string_view other_system() const override;
  uint64_t stated_size() const override { return elf ? elf->loaded_extent() : 0; }
  bool is_dynamic() const override { return dynamic.has_value(); }
  bool names_loader() const override { return find_segment(PT_INTERP) != nullptr; }
  bool is_meant_to_be_loaded() const override;
  std::string_view own_name() const override { return dynamic ? dynamic->soname : ""; }
  std::vector<std::string_view> needs() const override;
  std::vector<std::string_view> search_folders() const override;
  std::vector<std::string_view> versions() const override;
  std::vector<VersionNeed> version_needs() const override;
  std::string_view section(std::string_view name) const override;
  void for_each_import(const ImportVisitor& visit) const override;
  size_t count_imports() const override;
  bool imports(const HashedName& name) const override;
  void for_each_export(const DefinitionVisitor& visit) const override;
  void for_each_hidden_definition(const DefinitionVisitor& visit) const override;
  bool exports_any(std::span<const HashedName> names) const override;

  const Segment* find_segment(uint32_t type) const { return elf ? elf->find_segment(type) : nullptr; }
  bool wants_executable_stack() const;

  // Needs `dynamic` and `architecture`. Throws FormatError if a relocation or its symbol is damaged.
  const References& references(ReferenceFilter filter) const;

 private:
  std::optional<Definition> look_up(const HashedName& name, std::string_view version) const override;

  FileContent content_;
  std::string damage_;
  Lazy<References> all_references_;
  Lazy<References> fallible_references_;
};

// Null for a file of another format.
inline const Image* if_image(const Binary& binary) {
  return typeid(binary) == typeid(Image) ? static_cast<const Image*>(&binary) : nullptr;
}

// For an object, an attempt or the like whose `binary` is known to be ELF.
template <class Holder>
const Image& image_of(const Holder& holder) {
  return static_cast<const Image&>(*holder.binary);
}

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
