#include "inventory/archives.hpp"

#include "formats/ar_archive.hpp"
#include "formats/elf/sections.hpp"
#include "loader/elf/image.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostFunctionsCompared = 8;
constexpr size_t kMostLiteralsCompared = 40;
constexpr size_t kShortestLiteral = 8;

struct Reach {
  uint64_t before = 0;
  uint64_t after = 4;
};

// The bytes around a relocation that the linker may rewrite, relaxed instructions included.
Reach reach_of(uint16_t machine, uint32_t type) {
  switch (machine) {
    case EM_X86_64:
      if (type == R_X86_64_PC32 || type == R_X86_64_PLT32) return {};
      return type == R_X86_64_TLSGD || type == R_X86_64_TLSLD ? Reach{4, 12}
                                                              : Reach{3, type == R_X86_64_64 ? 8U : 4U};
    case EM_386:
    case EM_S390: return {2, 4};
    case EM_PPC64: return {2, 8};  // A call's following nop becomes a load of the TOC pointer.
    case EM_RISCV: return {0, 8};
    default: return {};
  }
}

// One function of the object file, with the bytes that linking changes marked.
struct Pattern {
  std::string_view code;
  std::vector<bool> changes{};
  std::vector<std::pair<uint64_t, std::string_view>> uses{};  // The offsets that refer to an open symbol.

  size_t fixed_bytes() const { return static_cast<size_t>(std::ranges::count(changes, false)); }

  std::string_view longest_fixed_run() const {
    std::string_view longest = code.substr(0, 0);
    for (size_t start = 0, end = 0; start < code.size(); start = end + 1) {
      for (end = start; end < code.size() && !changes[end];) ++end;
      if (end - start > longest.size()) longest = code.substr(start, end - start);
    }
    return longest;
  }

  bool matches(std::string_view text) const {
    if (text.size() < code.size()) return false;
    for (size_t i = 0; i < code.size(); ++i) {
      if (!changes[i] && text[i] != code[i]) return false;
    }
    return true;
  }
};

std::vector<Pattern> functions_using(const ElfFile& object, const NameSet& symbols) {
  const ElfSections sections(object);
  const SymbolTable table = sections.symbol_table();
  std::vector<Pattern> patterns;
  for (const Section& section : sections.all()) {
    if (section.type != SHT_RELA && section.type != SHT_REL) continue;
    const Section& code = sections.at(section.info, "sh_info");
    if (!(code.flags & SHF_EXECINSTR)) continue;
    const RelocationTable relocations = sections.relocations(section);
    for (uint32_t i = 1; i < table.capacity() && patterns.size() < kMostFunctionsCompared; ++i) {
      const Symbol function = table.at(i);
      if (function.type != STT_FUNC || function.section != section.info) continue;
      const uint64_t start =
          object.header().machine == EM_ARM ? function.value & ~uint64_t{1} : function.value;
      Pattern pattern{sections.contents(code).slice(start, function.size, "st_size").view()};
      pattern.changes.resize(pattern.code.size());
      for (uint64_t r = 0; r < relocations.size(); ++r) {
        const Relocation relocation = relocations.at(r);
        const uint64_t offset = relocation.offset - start;
        if (offset >= function.size) continue;
        const Reach reach = reach_of(object.header().machine, relocation.type);
        for (uint64_t at = offset - std::min(offset, reach.before);
             at < std::min(offset + reach.after, function.size); ++at) {
          pattern.changes[at] = true;
        }
        if (const auto name = table.name_at(relocation.symbol); symbols.contains(name))
          pattern.uses.emplace_back(offset, name);
      }
      if (!pattern.uses.empty()) patterns.push_back(std::move(pattern));
    }
  }
  return patterns;
}

uint64_t follow_displacement(const Image& library, uint64_t field) {
  const auto displacement = static_cast<int32_t>(library.elf->at_address(field, "code").u32(0, "code"));
  return field + 4 + static_cast<uint64_t>(int64_t{displacement});
}

// On x86-64: whether the displacement at `field` leads to the symbol's GOT slot, directly or through the PLT.
bool leads_to_symbol(const Image& library, uint64_t field, std::string_view symbol) {
  const DynamicInfo& dynamic = *library.dynamic;
  const auto is_slot = [&](uint64_t address) {
    for (const RelocationTable* table : {&dynamic.plt, &dynamic.rela}) {
      for (uint64_t i = 0; i < table->size(); ++i) {
        if (table->at(i).offset == address) return dynamic.symbols.name_at(table->at(i).symbol) == symbol;
      }
    }
    return false;
  };
  return unless_damaged([&] {
    const uint64_t target = follow_displacement(library, field);
    const size_t jump = library.elf->at_address(target, "code").view().substr(0, 12).find("\xff\x25");
    return (jump != std::string_view::npos && is_slot(follow_displacement(library, target + jump + 2))) ||
           is_slot(target);
  });
}

void compare_code(const Pattern& pattern, const Image& library, EmbeddingSigns& signs) {
  const std::string_view anchor = pattern.longest_fixed_run();
  if (anchor.size() < 2) return;
  const auto lead = static_cast<size_t>(anchor.data() - pattern.code.data());
  const bool can_follow_calls = library.header->machine == EM_X86_64;
  for (const Segment& segment : library.elf->segments()) {
    if (segment.type != PT_LOAD || !(segment.flags & PF_X)) continue;
    const std::string_view text = library.elf->contents(segment).view();
    for (size_t hit = find_bytes(text, anchor, lead); hit != std::string_view::npos;
         hit = find_bytes(text, anchor, hit + 1)) {
      if (!pattern.matches(text.substr(hit - lead))) continue;
      const auto& [offset, symbol] = pattern.uses.front();
      if (can_follow_calls && !leads_to_symbol(library, segment.address + hit - lead + offset, symbol))
        continue;
      signs.calls_confirmed = can_follow_calls;
      signs.code_bytes += pattern.fixed_bytes();
      return;
    }
  }
}

void compare_names(const ElfFile& object, const Image& library, EmbeddingSigns& signs) {
  const SymbolTable table = ElfSections(object).symbol_table();
  std::unordered_map<std::string_view, uint64_t> sizes;
  NameSet names;
  for (uint32_t i = 1; i < table.capacity(); ++i) {
    const Symbol symbol = table.at(i);
    if (!symbol.is_defined() || symbol.binding != STB_GLOBAL) continue;
    sizes.emplace(table.name(symbol), symbol.size);
    names.insert(table.name(symbol));
  }
  auto found = internal_definitions(library, names);
  for (const std::string_view name : names) {
    if (const auto definition = library.find_export(HashedName(name))) found.emplace(name, *definition);
  }
  signs.names = found.size();
  signs.sizes_agree = !found.empty() && std::ranges::all_of(found, [&](const auto& entry) {
    return sizes[entry.first] == entry.second.size;
  });
}

void compare_literals(const ElfFile& object, const Image& library, EmbeddingSigns& signs) {
  const ElfSections sections(object);
  size_t compared = 0;
  size_t present = 0;
  for (const Section& section : sections.all()) {
    if (!sections.name(section).starts_with(".rodata")) continue;
    for (const std::string_view literal :
         tokens(sections.contents(section).view(), std::string_view("\0", 1))) {
      const bool is_text = std::ranges::all_of(literal, [](char c) { return c >= ' ' || c == '\n'; });
      if (!is_text || literal.size() < kShortestLiteral || compared == kMostLiteralsCompared) continue;
      ++compared;
      present += contains(library.bytes(), literal);
    }
  }
  // --gc-sections may have dropped a few.
  if (present * 4 >= compared * 3) signs.literals = present;
}

// The names among `symbols` that an object file refers to and does not define.
std::vector<std::string_view> references_among(const ElfFile& object, const NameSet& symbols) {
  const SymbolTable table = ElfSections(object).symbol_table();
  std::vector<std::string_view> used;
  for (uint32_t i = 1; i < table.capacity(); ++i) {
    const Symbol symbol = table.at(i);
    if (symbol.is_defined()) continue;
    if (const auto open = symbols.find(table.name(symbol)); open != symbols.end()) used.push_back(*open);
  }
  return used;
}

// Works on a stripped library with hidden symbols too. Throws FormatError if either file is damaged.
EmbeddingSigns find_embedding(const ElfFile& object, const Image& library, const NameSet& symbols) {
  EmbeddingSigns signs;
  for (const Pattern& pattern : functions_using(object, symbols)) compare_code(pattern, library, signs);
  compare_names(object, library, signs);
  if (!signs.is_proof()) compare_literals(object, library, signs);
  return signs;
}

void add_members(const FileTree& files, const std::string& path, std::string_view bytes, const Image& library,
                 const NameSet& symbols, std::vector<EmbeddedMember>& found) {
  const ArArchive archive(bytes);
  for (const ArchiveMember& member : archive.members()) {
    FileContent content{member.data, nullptr};
    if (archive.is_thin()) content = files.read(seen_from(directory_of(path), member.name)).or_empty();
    if (!has_elf_magic(content.bytes)) continue;
    unless_damaged([&] {
      const ElfFile object(content.bytes);
      if (object.header().type != ET_REL || find_architecture(object.header()) != library.architecture)
        return;
      auto used = references_among(object, symbols);
      if (used.empty()) return;
      const EmbeddingSigns signs = find_embedding(object, library, symbols);
      if (signs.is_any())
        found.push_back({path, std::string(base_name(member.name)), std::move(used), signs});
    });
  }
}

}  // namespace

std::vector<EmbeddedMember> trace_references(const FileTree& files, const Strings& archives,
                                             const Binary& library, const NameSet& symbols) {
  const Image* image = if_image(library);
  if (!image) return {};
  std::vector<EmbeddedMember> found;
  NameSet unproven = symbols;
  uint64_t bytes_read = 0;
  for (size_t i = 0; i < archives.size() && !unproven.empty() && bytes_read < kMostArchiveBytes; ++i) {
    const auto content = files.read(archives[i]).or_empty();
    if (!has_archive_magic(content.bytes)) continue;
    bytes_read += content.bytes.size();
    unless_damaged([&] { add_members(files, archives[i], content.bytes, *image, symbols, found); });
    for (const EmbeddedMember& member : found) {
      if (!member.signs.is_proof()) continue;
      for (const std::string_view symbol : member.symbols) unproven.erase(symbol);
    }
  }
  // Several builds of one archive may be around: each symbol goes to the archive that fits best.
  std::ranges::stable_sort(found, std::greater(),
                           [](const EmbeddedMember& member) { return member.signs.strength(); });
  std::unordered_map<std::string_view, std::string> archive_of;
  std::erase_if(found, [&](const EmbeddedMember& member) {
    bool kept = false;
    for (const std::string_view symbol : member.symbols)
      kept |= archive_of.emplace(symbol, member.archive).first->second == member.archive;
    return !kept;
  });
  return found;
}

}  // namespace ldwhy
