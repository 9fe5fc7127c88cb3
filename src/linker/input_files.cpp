#include "linker/input_files.hpp"

#include "loader/elf/elf_system.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

bool is_object(std::string_view bytes) { return has_elf_magic(bytes) || has_bitcode_magic(bytes); }

// Linkers read a library's symbols by its section headers. The hash table stands in where those are gone.
uint32_t count_dynamic_symbols(const Image& image) {
  const ElfSections sections(*image.elf);
  for (const Section& section : sections.all()) {
    if (section.type != SHT_DYNSYM) continue;
    return SymbolTable(sections.contents(section), Bytes(), image.header->wide).capacity();
  }
  return image.dynamic->hash_table.symbol_end();
}

}  // namespace

InputFile::InputFile(const FileTree& files, const std::string& path, const Image& file_image)
    : image(file_image), files_(files), folder_(directory_of(path)) {
  try {
    classify();
  } catch (const FormatError& error) {
    kind = Kind::Damaged;
    damage = error.what();
  }
}

void InputFile::classify() {
  const std::string_view bytes = image.bytes();
  if (has_archive_magic(bytes)) {
    stored_index_ = archive_.emplace(bytes).index();
    for (ArchiveSymbol& entry : stored_index_) entry.name = entry.name.substr(0, entry.name.find("@@"));
    // Without its plugin, ar indexes an LTO object by this marker alone.
    std::erase_if(stored_index_, [](const ArchiveSymbol& entry) { return entry.name == "__gnu_lto_slim"; });
    kind = Kind::Archive;
  } else if (!is_object(bytes)) {
    script = parse_linker_script(bytes);
    kind = Kind::Script;
  } else if (!image.header || image.header->type == ET_REL) {
    object.emplace(bytes);
    kind = Kind::Object;
  } else if (image.is_program()) {
    kind = Kind::Program;
  } else if (image.dynamic) {
    kind = Kind::Shared;
  } else {
    damage = image.damage().empty() ? "PT_DYNAMIC is missing" : image.damage();
  }
}

InputFile::DynamicSymbols InputFile::read_dynamic_symbols() const {
  DynamicSymbols read;
  const DynamicInfo& dynamic = *image.dynamic;
  for (uint32_t index = 1, count = count_dynamic_symbols(image); index < count; ++index) {
    const Symbol raw = dynamic.symbols.at(index);
    if (raw.binding == STB_LOCAL || (raw.is_defined() && raw.is_hidden())) continue;
    LinkSymbol symbol{.name = dynamic.symbols.name(raw),
                      .kind = raw.is_defined() ? LinkSymbol::Kind::Defined : LinkSymbol::Kind::Undefined,
                      .weak = raw.binding == STB_WEAK,
                      .type = raw.type};
    const Version* version = dynamic.versions.of_symbol(index);
    if (version && version->base) version = nullptr;
    const bool is_default = raw.is_defined() && dynamic.versions.is_default(index);
    if (!version || is_default) read.symbols.push_back(symbol);
    if (!version) continue;
    symbol.name =
        read.versioned_names.emplace_back(std::string(symbol.name).append("@").append(version->name));
    read.symbols.push_back(symbol);
  }
  return read;
}

const std::vector<LinkSymbol>& InputFile::dynamic_symbols() const {
  return dynamic_symbols_.get([&] { return read_dynamic_symbols(); }).symbols;
}

const std::vector<ArchiveSymbol>& InputFile::index() const {
  if (!stored_index_.empty()) return stored_index_;
  return made_index_.get([&] {
    std::vector<ArchiveSymbol> made;
    const auto add = [&](const std::optional<ObjectFile>& code, uint64_t offset) {
      if (!code) return;
      for (const LinkSymbol& symbol : code->symbols) {
        if (symbol.is_defined()) made.push_back({symbol.name, offset});
      }
    };
    add(object, 0);
    if (kind != Kind::Archive) return made;
    for (const ArchiveMember& entry : archive_->members()) add(member_at(entry.offset).object, entry.offset);
    return made;
  });
}

std::vector<const Member*> InputFile::members() const {
  std::vector<const Member*> members;
  for (const ArchiveMember& entry : archive_->members()) members.push_back(&member_at(entry.offset));
  return members;
}

const Member& InputFile::member_at(uint64_t offset) const {
  return members_.get(offset, [&] {
    Member member;
    try {
      const ArchiveMember entry = archive_->member_at(offset);
      member.name = entry.name;
      if (archive_->is_thin()) {
        const std::string path = seen_from(folder_, entry.name);
        const auto content = files_.read(path);
        if (!content)
          throw FormatError("the thin archive's member", describe_io_error(files_, path, content.error));
        member.own_file = *content;
      }
      const std::string_view bytes = archive_->is_thin() ? member.own_file.bytes : entry.data;
      if (!is_object(bytes)) throw FormatError("it", "is not an object file");
      member.object.emplace(bytes);
    } catch (const FormatError& error) {
      member.damage = error.what();
    }
    return member;
  });
}

std::optional<ElfHeader> InputFile::header() const {
  if (kind != Kind::Archive) return image.header;
  if (stored_index_.empty()) return std::nullopt;
  const Member& first = member_at(stored_index_[0].member_offset);
  return first.object ? first.object->header : std::nullopt;
}

bool InputFile::defines(std::string_view symbol) const try {
  if (kind == Kind::Shared) {
    const auto found = image.dynamic->find_export(HashedName(without_version(symbol)));
    if (!found) return false;
    if (!contains(symbol, "@") && image.dynamic->versions.is_default(*found)) return true;
    return has(dynamic_symbols(), symbol, &LinkSymbol::name);
  }
  return kind != Kind::Damaged && find_in_index(HashedName(symbol));
} catch (const FormatError&) {
  return false;
}

const ArchiveSymbol* InputFile::find_in_index(const HashedName& name) const {
  const std::vector<ArchiveSymbol>& entries = index();
  const auto& positions = positions_by_hash_.get([&] {
    std::vector<std::pair<uint32_t, uint32_t>> sorted;
    for (uint32_t i = 0; i < entries.size(); ++i) sorted.emplace_back(gnu_hash(entries[i].name), i);
    std::ranges::sort(sorted);
    return sorted;
  });
  for (auto at = std::ranges::lower_bound(positions, std::pair(name.hash, uint32_t{0}));
       at != positions.end() && at->first == name.hash; ++at) {
    if (entries[at->second].name == name.text) return &entries[at->second];
  }
  return nullptr;
}

const Binary& InputFile::binary() const {
  if (kind == Kind::Archive || kind == Kind::Object) return static_binary_;
  return image;
}

InputFiles::InputFiles(const TargetSystem& system) : files(system.files), images_(elf_of(system).images) {}

IoResult<const InputFile*> InputFiles::open(const std::string& path) const {
  const auto image = images_.open(path);
  if (!image) return {.error = image.error};
  return {parsed_.get(*image, [&] { return std::make_unique<InputFile>(files, path, **image); }).get()};
}

bool fit_together(const std::optional<ElfHeader>& one, const std::optional<ElfHeader>& other) {
  return !one || !other ||
         (one->machine == other->machine && one->wide == other->wide && one->order == other->order);
}

}  // namespace ldwhy::linking
