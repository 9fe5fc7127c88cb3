#pragma once

#include <deque>

#include "formats/ar_archive.hpp"
#include "formats/elf/object_file.hpp"
#include "linker/linker_script.hpp"
#include "loader/elf/image.hpp"
#include "loader/target_system.hpp"

namespace ldwhy::linking {

struct Member {
  std::string_view name;
  std::optional<ObjectFile> object{};  // Absent if it is damaged, or not an object file.
  std::string damage{};
  FileContent own_file{};  // Of a thin archive's member.
};

class InputFile;

// An archive or an object file.
class StaticBinary final : public Binary {
 public:
  explicit StaticBinary(const InputFile& file) : file_(file) {}

  Kind kind() const override;
  std::string_view bytes() const override;
  std::string machine() const override;
  void for_each_import(const ImportVisitor& visit) const override;
  void for_each_export(const DefinitionVisitor& visit) const override;
  void for_each_hidden_definition(const DefinitionVisitor& visit) const override;

 private:
  std::optional<Definition> look_up(const HashedName& name, std::string_view version) const override;
  void for_each_object(const std::function<void(const ObjectFile&)>& visit) const;

  const InputFile& file_;
};

// A file that a link may take, parsed as far as it allows.
class InputFile {
 public:
  enum class Kind : uint8_t { Object, Archive, Shared, Script, Program, Damaged };

  InputFile(const FileTree& files, const std::string& path, const Image& file_image);

  const Image& image;
  Kind kind = Kind::Damaged;
  std::string damage;
  std::optional<ObjectFile> object;
  std::optional<LinkerScript> script;

  const Binary& binary() const;

  // For a shared library. A versioned definition is there as NAME@VERSION, and if it is the default as NAME
  // too.
  const std::vector<LinkSymbol>& dynamic_symbols() const;
  std::string_view soname() const { return kind == Kind::Shared ? image.dynamic->soname : ""; }

  // For an archive or an object file. Where it has no index, one is made.
  const std::vector<ArchiveSymbol>& index() const;
  bool lacks_index() const { return stored_index_.empty() && !index().empty(); }
  std::vector<const Member*> members() const;
  const Member& member_at(uint64_t offset) const;

  // For an archive, that of its first member. Absent for a script and for bitcode.
  std::optional<ElfHeader> header() const;
  // Whether a link could get this symbol from it.
  bool defines(std::string_view symbol) const;

  // For an archive or an object file: the first entry of that name. Throws FormatError.
  const ArchiveSymbol* find_in_index(const HashedName& name) const;

 private:
  struct DynamicSymbols {
    std::vector<LinkSymbol> symbols;
    std::deque<std::string> versioned_names;
  };
  void classify();
  DynamicSymbols read_dynamic_symbols() const;

  const FileTree& files_;
  std::string folder_;
  std::optional<ArArchive> archive_;
  std::vector<ArchiveSymbol> stored_index_;
  Lazy<std::vector<ArchiveSymbol>> made_index_;
  Lazy<std::vector<std::pair<uint32_t, uint32_t>>> positions_by_hash_;
  Memo<Member, uint64_t> members_;
  Lazy<DynamicSymbols> dynamic_symbols_;
  StaticBinary static_binary_{*this};
};

// Parses each file once, for all the links of a build.
class InputFiles {
 public:
  explicit InputFiles(const TargetSystem& system);

  const FileTree& files;

  IoResult<const InputFile*> open(const std::string& path) const;

 private:
  const ImageCache& images_;
  Memo<std::unique_ptr<InputFile>, const Image*> parsed_;
};

// A file that does not show its machine fits any.
bool fit_together(const std::optional<ElfHeader>& one, const std::optional<ElfHeader>& other);

inline std::string_view without_version(std::string_view symbol) {
  return symbol.substr(0, symbol.find('@'));
}

}  // namespace ldwhy::linking
