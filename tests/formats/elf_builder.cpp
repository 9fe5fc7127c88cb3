#include "formats/elf_builder.hpp"

namespace ldwhy::fixtures {
namespace {

constexpr size_t kRoomForHeaders = 512;

uint32_t plain_sysv_hash(std::string_view name) {
  uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4) + static_cast<unsigned char>(c);
    const uint32_t top = hash & 0xf0000000;
    hash = (hash ^ top >> 24) & ~top;
  }
  return hash;
}

class Builder {
 public:
  explicit Builder(const ElfSpec& spec)
      : spec_(spec),
        wide_(spec.machine.wide),
        body_(writer()),
        segments_(writer()),
        dynamic_(writer()),
        symbols_(spec.imports) {
    symbols_.insert(symbols_.end(), spec.exports.begin(), spec.exports.end());
    body_.bytes.resize(kRoomForHeaders);
  }

  BuiltElf build() {
    add_names();
    const std::string symbols = symbol_table();
    add_table(DT_SYMTAB, symbols);
    add_table(spec_.sysv_hash ? DT_HASH : DT_GNU_HASH, spec_.sysv_hash ? sysv_table() : gnu_table());
    add_versions();
    add_relocations();
    add_table(DT_STRTAB, strings_);
    add_segments();
    const size_t sections = add_sections(symbols.size());
    const std::string headers = file_header(sections) + segments_.bytes;
    return {body_.bytes.replace(0, headers.size(), headers), spec_.machine, tables_};
  }

 private:
  Writer writer() const { return Writer(spec_.machine.order, wide_); }
  size_t place(std::string_view bytes) { return body_.align(8).text(bytes).bytes.size() - bytes.size(); }
  void add_entry(uint64_t tag, uint64_t value) { dynamic_.word(tag).word(value); }
  void add_table(uint64_t tag, std::string_view bytes) {
    if (!bytes.empty()) add_entry(tag, BuiltElf::kAddress + (tables_[tag] = place(bytes)));
  }
  size_t name(const std::string& text) {
    strings_ += text + '\0';
    return strings_.size() - text.size() - 1;
  }

  void add_names() {
    for (const std::string& library : spec_.needed) add_entry(DT_NEEDED, name(library));
    if (!spec_.soname.empty()) add_entry(DT_SONAME, name(spec_.soname));
    if (!spec_.rpath.empty()) add_entry(DT_RPATH, name(spec_.rpath));
    if (!spec_.runpath.empty()) add_entry(DT_RUNPATH, name(spec_.runpath));
    if (!spec_.interpreter.empty()) add_entry(DT_FLAGS_1, DF_1_PIE);
  }

  std::string symbol_table() {
    Writer table = writer();
    table.bytes.resize(wide_ ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym));
    for (size_t i = 0; i < symbols_.size(); ++i) {
      const bool defined = i >= spec_.imports.size();
      const uint64_t value = defined ? BuiltElf::kAddress + i : 0;
      const unsigned type = symbols_[i].use == Use::StaticTls ? STT_TLS : STT_FUNC;
      table.u32(name(symbols_[i].name));
      if (!wide_) table.word(value).word(i);
      table.u8(symbols_[i].binding * 16U + type).u8(STV_DEFAULT).u16(defined ? 1 : SHN_UNDEF);
      if (wide_) table.word(value).word(i);
    }
    return table.bytes;
  }

  std::string gnu_table() const {
    constexpr uint32_t kShift = 7;
    const uint32_t bits = wide_ ? 64 : 32;
    uint64_t bloom = 0;
    Writer chain = writer();
    for (const SymbolSpec& symbol : spec_.exports) {
      const uint32_t hash = plain_gnu_hash(symbol.name);
      bloom |= uint64_t{1} << hash % bits | uint64_t{1} << (hash >> kShift) % bits;
      chain.u32(&symbol == &spec_.exports.back() ? hash | 1 : hash & ~1U);
    }
    const size_t first = 1 + spec_.imports.size();
    return writer()
        .u32(1)
        .u32(first)
        .u32(1)
        .u32(kShift)
        .word(bloom)
        .u32(bloom ? first : 0)
        .text(chain.bytes)
        .bytes;
  }

  std::string sysv_table() const {
    const size_t size = spec_.machine.number == EM_S390 ? 8 : 4;
    Writer table = writer();
    table.number(1, size).number(symbols_.size() + 1, size).number(symbols_.size(), size).number(0, size);
    for (size_t previous = 0; previous < symbols_.size(); ++previous) table.number(previous, size);
    return table.bytes;
  }

  // Each versioned symbol gets a record, and an index, of its own.
  void add_versions() {
    Writer indices = writer();
    Writer needed = writer();
    Writer defined = writer();
    indices.u16(VER_NDX_LOCAL);
    size_t index = VER_NDX_GLOBAL;
    for (const SymbolSpec& symbol : symbols_) {
      indices.u16(symbol.version.empty() ? VER_NDX_GLOBAL : ++index);
      if (symbol.version.empty()) continue;
      const uint32_t hash = plain_sysv_hash(symbol.version);
      if (symbol.version_file.empty()) {
        defined.u16(1).u16(0).u16(index).u16(1).u32(hash).u32(20).u32(28).u32(name(symbol.version)).u32(0);
      } else {
        needed.u16(1).u16(1).u32(name(symbol.version_file)).u32(16).u32(32);
        needed.u32(hash).u16(0).u16(index).u32(name(symbol.version)).u32(0);
      }
    }
    const auto end_list = [](std::string list, size_t from_end) {
      return list.empty() ? list : list.replace(list.size() - from_end, 4, 4, '\0');
    };
    if (index != VER_NDX_GLOBAL) add_table(DT_VERSYM, indices.bytes);
    add_table(DT_VERNEED, end_list(needed.bytes, 20));
    add_table(DT_VERDEF, end_list(defined.bytes, 12));
  }

  // RELA in a 64-bit file, and REL in a 32-bit one.
  void add_relocations() {
    Writer calls = writer();
    Writer others = writer();
    for (size_t i = 0; i < symbols_.size(); ++i) {
      const Use use = symbols_[i].use;
      if (use == Use::None) continue;
      const uint32_t type = use == Use::Call      ? spec_.machine.call_relocation
                            : use == Use::Address ? spec_.machine.address_relocation
                                                  : spec_.machine.static_tls_relocation;
      Writer& table = use == Use::Call ? calls : others;
      table.word(8 * i).word(uint64_t{i + 1} << (wide_ ? 32 : 8) | type);
      if (wide_) table.word(0);
    }
    add_table(DT_JMPREL, calls.bytes);
    add_entry(DT_PLTRELSZ, calls.bytes.size());
    add_entry(DT_PLTREL, wide_ ? DT_RELA : DT_REL);
    add_table(wide_ ? DT_RELA : DT_REL, others.bytes);
    add_entry(wide_ ? DT_RELASZ : DT_RELSZ, others.bytes.size());
  }

  void add_segment(uint32_t type, size_t offset, size_t size, uint64_t alignment) {
    segments_.u32(type);
    if (wide_) segments_.u32(PF_R);
    segments_.word(offset)
        .word(BuiltElf::kAddress + offset)
        .word(0)
        .word(type == PT_TLS ? 0 : size)
        .word(size);
    if (!wide_) segments_.u32(PF_R);
    segments_.word(alignment);
  }

  void add_segments() {
    for (const auto& [tag, value] : spec_.more_entries) add_entry(tag, value);
    add_entry(DT_NULL, 0);
    const size_t interpreter = place(spec_.interpreter + '\0' + spec_.constants + '\0');
    const size_t note = place(spec_.note);
    const size_t dynamic = place(dynamic_.bytes);
    add_segment(PT_LOAD, 0, body_.bytes.size(), 4096);
    add_segment(PT_DYNAMIC, dynamic, dynamic_.bytes.size(), 8);
    add_segment(PT_GNU_STACK, 0, 0, 16);
    if (!spec_.interpreter.empty()) add_segment(PT_INTERP, interpreter, spec_.interpreter.size() + 1, 1);
    if (!spec_.note.empty()) add_segment(PT_NOTE, note, spec_.note.size(), 4);
    if (spec_.tls_size) add_segment(PT_TLS, 0, spec_.tls_size, 1);
  }

  // The dynamic symbols once more, as a SHT_SYMTAB whose name is the first string.
  size_t add_sections(size_t symbols_size) {
    Writer table = writer();
    const auto add = [&](uint32_t type, size_t offset, size_t size, uint32_t link) {
      table.u32(type == SHT_SYMTAB)
          .u32(type)
          .word(0)
          .word(0)
          .word(offset)
          .word(size)
          .u32(link)
          .u32(0)
          .word(0)
          .word(0);
    };
    add(SHT_NULL, 0, 0, 0);
    add(SHT_SYMTAB, tables_[DT_SYMTAB], symbols_size, 2);
    add(SHT_STRTAB, tables_[DT_STRTAB], strings_.size(), 0);
    return place(table.bytes);
  }

  std::string file_header(size_t sections) const {
    const size_t segment_size = wide_ ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr);
    const size_t size = wide_ ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
    Writer header = writer();
    header.text(ELFMAG).u8(wide_ ? 2 : 1).u8(spec_.machine.order == std::endian::big ? 2 : 1).u8(1).align(16);
    header.u16(ET_DYN).u16(spec_.machine.number).u32(1).word(0).word(size).word(sections).u32(0).u16(size);
    header.u16(segment_size).u16(segments_.bytes.size() / segment_size);
    return header.u16(wide_ ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr)).u16(3).u16(2).bytes;
  }

  const ElfSpec& spec_;
  bool wide_;
  Writer body_;
  Writer segments_;
  Writer dynamic_;
  std::vector<SymbolSpec> symbols_;
  std::string strings_{'\0'};
  std::map<uint64_t, size_t> tables_;
};

}  // namespace

Writer& Writer::number(uint64_t value, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    bytes.push_back(static_cast<char>(value >> 8 * (order_ == std::endian::little ? i : size - 1 - i)));
  }
  return *this;
}

Writer& Writer::text(std::string_view more) {
  bytes += more;
  return *this;
}

Writer& Writer::align(size_t multiple) {
  while (bytes.size() % multiple) bytes.push_back('\0');
  return *this;
}

void BuiltElf::poke(size_t offset, uint64_t value, size_t size) {
  bytes.replace(offset, size, Writer(machine.order).number(value, size).bytes);
}

BuiltElf build_elf(const ElfSpec& spec) { return Builder(spec).build(); }

uint32_t plain_gnu_hash(std::string_view name) {
  uint32_t hash = 5381;
  for (const char c : name) hash = hash * 33 + static_cast<unsigned char>(c);
  return hash;
}

}  // namespace ldwhy::fixtures
