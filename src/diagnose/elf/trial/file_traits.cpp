#include "diagnose/elf/trial/file_traits.hpp"

#include "findings/facts/advice.hpp"
#include "formats/elf/sections.hpp"
#include "formats/pyinstaller.hpp"
#include "inventory/export_index.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// Whether the address is that of .init or .fini, rather than of a function named with -init or -fini.
bool starts_section(const ElfFile& elf, uint64_t address, std::string_view name) {
  const ElfSections sections(elf);
  return std::ranges::any_of(sections.all(), [&](const Section& section) {
    return sections.name(section) == name &&
           sections.contents(section).view().data() == elf.at_address(address, "DT_INIT").view().data();
  });
}

bool lists_constructors(const Image& image) {
  const ElfFile& elf = *image.elf;
  const uint64_t word = elf.header().word_size();
  const bool has_start_files =
      has_import(image, [](const Import& used) { return used.is_weak && used.name == "__cxa_finalize"; });
  const DynamicInfo& dynamic = *image.dynamic;
  if (dynamic.longest_function_array > (has_start_files ? word : 0)) return true;
  if (dynamic.init_function && !starts_section(elf, *dynamic.init_function, ".init")) return true;
  if (dynamic.fini_function && !starts_section(elf, *dynamic.fini_function, ".fini")) return true;
  // Older compilers list them between two markers.
  const ElfSections sections(elf);
  return std::ranges::any_of(sections.all(), [&](const Section& section) {
    return (sections.name(section) == ".ctors" || sections.name(section) == ".dtors") &&
           section.size > 2 * word;
  });
}

// What follows the last byte that a header accounts for.
std::string_view appended_data(const ElfFile& elf, const ElfSections& sections) {
  const ElfHeader& header = elf.header();
  uint64_t end =
      header.section_table + sections.all().size() * (header.wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
  end = std::max(end, header.segment_table + elf.segments().size() * header.segment_entry_size);
  for (const Segment& segment : elf.segments()) end = std::max(end, segment.offset + segment.file_size);
  for (const Section& section : sections.all()) {
    if (section.type != SHT_NOBITS) end = std::max(end, section.offset + section.size);
  }
  const std::string_view bytes = elf.bytes().view();
  return bytes.substr(static_cast<size_t>(std::min<uint64_t>(end, bytes.size())));
}

Fact reason_in_contents(const std::string& path, const ElfFile& elf) {
  const ElfSections sections(elf);
  if (const std::string_view data = appended_data(elf, sections);
      data.find_first_not_of('\0') != std::string_view::npos)
    return fact::has_appended_data(path, data.size());
  for (const Section& section : sections.all()) {
    const std::string_view name = sections.name(section);
    if (name == kPyInstallerSection) return fact::has_pyinstaller_archive(path);
    if (!(section.flags & SHF_ALLOC) && (contains(name, "signature") || name == ".sig" || name == ".sign"))
      return fact::is_signed(path, 0, name);
  }
  return {};
}

// FIPS modules and NSS check themselves against such a file when they start.
std::string signature_beside(const FileTree& files, const std::string& path) {
  const std::string hidden = join_path(directory_of(path), format(".{}", base_name(path)));
  for (const std::string& candidate : {hidden + ".hmac", path + ".hmac", path + ".sig", path + ".asc",
                                       path.substr(0, path.rfind(".so")) + ".chk"}) {
    if (files.exists(candidate)) return candidate;
  }
  return "";
}

}  // namespace

bool is_privileged(const TargetSystem& system, const std::string& program) {
  if (program.empty()) return false;
  const uint32_t mode = system.files.status(program).or_empty().mode;
  return (mode & kSetsUser) || ((mode & kSetsGroup) && (mode & kGroupRuns)) ||
         system.files.has_capabilities(program);
}

bool has_constructors(const Image& image) {
  // What cannot be read is not shown to be absent.
  return !unless_damaged([&] { return !lists_constructors(image); });
}

bool is_part_of_glibc(const Image& image) {
  return is_part_of_c_library(image.dynamic->soname) &&
         std::ranges::any_of(image.dynamic->versions.defined(),
                             [](const Version& version) { return version.name.starts_with("GLIBC_"); });
}

Fact reason_not_to_edit(const TargetSystem& system, const std::string& path) {
  const std::string real = system.files.canonical(path);
  if (disk_marks_of(system.files.to_user_path(real)).is_signed)
    return fact::is_signed(path, 2, "security.ima");
  if (const std::string signature = signature_beside(system.files, real); !signature.empty())
    return fact::is_signed(path, 1, base_name(signature));
  return unless_damaged(
      [&] { return reason_in_contents(path, *elf_of(system).images.open_named(real).elf); });
}

Fact reason_not_to_trust(const TargetSystem& system, const std::string& program, const std::string& library) {
  const FileStatus owner = system.files.status(program).or_empty();
  for (std::string path = library; path != "/"; path = std::string(directory_of(path))) {
    const FileStatus status = system.files.status(path).or_empty();
    // In a sticky folder others can add a library, but cannot replace a folder.
    const bool is_guarded = (status.mode & kSticky) && path != directory_of(library);
    const bool is_open =
        (status.mode & kOthersWrite) || ((status.mode & kGroupWrites) && status.group != owner.group);
    if ((status.owner != 0 && status.owner != owner.owner) || (is_open && !is_guarded))
      return fact::could_be_replaced(system.files.shown(path), program);
  }
  return {};
}

}  // namespace ldwhy
