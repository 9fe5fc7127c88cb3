#include "commands/repair/edited_copy.hpp"
#include "formats/elf/sections.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

constexpr uint64_t kCodeCompared = 16;
constexpr uint64_t kLargestPage = 65536;

void require(bool holds, std::string_view field, std::string_view problem = "has changed") {
  if (!holds) throw FormatError(field, problem);
}

std::vector<Segment> loads_of(const ElfFile& elf) {
  std::vector<Segment> loads = elf.segments();
  std::erase_if(loads, [](const Segment& segment) { return segment.type != PT_LOAD; });
  return loads;
}

const Segment* load_holding(const std::vector<Segment>& loads, const Segment& part) {
  const auto found = std::ranges::find_if(loads, [&](const Segment& load) {
    return part.address >= load.address && part.address + part.file_size <= load.address + load.file_size &&
           part.address - load.address == part.offset - load.offset;
  });
  return found == loads.end() ? nullptr : &*found;
}

void vet_segments(const ElfFile& original, const ElfFile& copy) {
  const std::vector<Segment> before = loads_of(original);
  const std::vector<Segment> after = loads_of(copy);
  require(!after.empty() && copy.loaded_extent() <= copy.bytes().size(), "a segment",
          "lies past the end of the file");
  uint64_t page = kLargestPage;
  for (const Segment& load : before) page = std::clamp<uint64_t>(load.alignment, 1, page);
  uint64_t end = 0;
  for (const Segment& load : after) {
    require((load.address - load.offset) % page == 0, "a segment",
            format("no longer fits pages of {} bytes", page));
    require(load.address >= end && load.file_size <= load.memory_size, "segments",
            "overlap or are out of order");
    end = load.address + load.memory_size;
  }
  for (const uint32_t type :
       std::initializer_list<uint32_t>{PT_PHDR, PT_INTERP, PT_DYNAMIC, PT_TLS, PT_GNU_EH_FRAME}) {
    const Segment* was = original.find_segment(type);
    const Segment* is = copy.find_segment(type);
    const Segment* old_home = was ? load_holding(before, *was) : nullptr;
    if (!old_home) continue;
    const Segment* home = is ? load_holding(after, *is) : nullptr;
    require(home != nullptr, format("the segment of type {:#x}", type), "is no longer mapped");
    require(type != PT_DYNAMIC || (home->flags & PF_W) >= (old_home->flags & PF_W), "PT_DYNAMIC",
            "is read-only");
    require(type != PT_PHDR || is->offset == copy.header().segment_table, "PT_PHDR",
            "is not where the program headers are");
    require(type != PT_TLS || is->memory_size == was->memory_size, "the size of PT_TLS");
  }
  require(copy.header().entry == original.header().entry && copy.interpreter() == original.interpreter(),
          "the entry point or the interpreter");
}

// Returns how many symbols the relocations reach.
uint32_t vet_relocations(const DynamicInfo& original, const DynamicInfo& copy) {
  uint32_t symbols = 0;
  for (const auto table : {&DynamicInfo::rel, &DynamicInfo::rela, &DynamicInfo::plt}) {
    require((original.*table).size() == (copy.*table).size(), "the number of relocations");
    for (uint64_t i = 0; i < (original.*table).size(); ++i) {
      const Relocation was = (original.*table).at(i);
      const Relocation is = (copy.*table).at(i);
      require(was.offset == is.offset && was.symbol == is.symbol && was.type == is.type, "a relocation");
      symbols = std::max(symbols, was.symbol + 1);
    }
  }
  require(original.relr.view() == copy.relr.view(), "DT_RELR");
  return symbols;
}

void vet_symbol(const Image& original, const Image& copy, uint32_t index) {
  const DynamicInfo& before = *original.dynamic;
  const DynamicInfo& after = *copy.dynamic;
  const Symbol was = before.symbols.at(index);
  const Symbol is = after.symbols.at(index);
  const std::string_view name = before.symbols.name(was);
  const auto kind = [](const Symbol& one) {
    return std::tuple(one.type, one.binding, one.visibility, one.size, one.is_defined());
  };
  // The markers of sections and segments move with them.
  const bool stays = was.type != STT_SECTION && was.size != 0;
  bool is_same =
      after.symbols.name(is) == name && kind(was) == kind(is) && (!stays || was.value == is.value) &&
      as_need(before.versions.of_symbol(index)).name == as_need(after.versions.of_symbol(index)).name;
  if (is_same && was.is_exported())
    is_same = before.find_export(HashedName(name)) == after.find_export(HashedName(name));
  if (is_same && was.is_defined() && was.type == STT_FUNC && was.section != SHN_ABS && stays) {
    const auto code = [&](const Image& image) {
      return image.elf->at_address(was.value, "st_value").view().substr(0, std::min(was.size, kCodeCompared));
    };
    is_same = code(original) == code(copy);
  }
  if (!is_same) require(false, format("the symbol {}", name));
}

void vet_contents(const ElfFile& original, const ElfFile& copy) {
  const ElfSections before(original);
  const ElfSections after(copy);
  for (const Section& section : before.all()) {
    if (section.type != SHT_PROGBITS) continue;
    const bool is_kept = std::ranges::any_of(after.all(), [&](const Section& other) {
      return after.name(other) == before.name(section) &&
             after.contents(other).view().starts_with(before.contents(section).view());
    });
    require(is_kept, before.name(section));
  }
}

void vet_linkage(const Image& original, const Image& copy, const std::vector<Edit>& edits) {
  const Linkage linkage = linkage_of(copy);
  require(linkage == edited(linkage_of(original), edits), "the dependencies or the run path",
          "are not those planned");
  const DynamicInfo& before = *original.dynamic;
  const DynamicInfo& after = *copy.dynamic;
  require(
      after.soname == before.soname && after.flags_1 == before.flags_1 && after.binds_now == before.binds_now,
      "the soname or a flag");
  for (const Version& version : after.versions.needed()) {
    require(after.needs(version.file) || !before.needs(version.file), version.file,
            "is asked for versions, and is no dependency");
  }
}

}  // namespace

void vet_copy(const Image& original, const Image& copy, const std::vector<Edit>& edits) {
  require(copy.dynamic && copy.fits_with(original),
          "the dynamic table is lost:", copy.damage().empty() ? "there is none" : copy.damage());
  vet_segments(*original.elf, *copy.elf);
  const uint32_t referenced = vet_relocations(*original.dynamic, *copy.dynamic);
  const uint32_t symbols = std::max(referenced, original.dynamic->hash_table.symbol_end());
  for (uint32_t index = 1; index < symbols; ++index) vet_symbol(original, copy, index);
  vet_linkage(original, copy, edits);
  vet_contents(*original.elf, *copy.elf);
}

}  // namespace ldwhy
