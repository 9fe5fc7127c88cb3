#include <cerrno>

#include "loader/elf/elf_system.hpp"

namespace ldwhy {
namespace {

using enum Rejection;

Rejection vet_identification(std::string_view bytes, const Runtime& runtime) {
  const auto ident = [&](size_t index) { return static_cast<uint8_t>(bytes[index]); };
  if (bytes[EI_DATA] != runtime.image.bytes()[EI_DATA]) return OtherByteOrder;
  if (ident(EI_VERSION) != EV_CURRENT) return BadIdentVersion;
  const bool arm_eabi = runtime.architecture.machine == EM_ARM && ident(EI_OSABI) == ELFOSABI_ARM_AEABI;
  if (ident(EI_OSABI) != ELFOSABI_SYSV && ident(EI_OSABI) != ELFOSABI_GNU && !arm_eabi) return BadOsAbi;
  if (ident(EI_ABIVERSION) > (ident(EI_OSABI) == ELFOSABI_GNU ? runtime.profile.highest_abi_version : 0)) {
    return BadAbiVersion;
  }
  return bytes.substr(EI_PAD, EI_NIDENT - EI_PAD).find_first_not_of('\0') == std::string_view::npos
             ? None
             : BadPadding;
}

Rejection vet_segment_table(const Image& file) {
  if (file.header->type != ET_DYN && file.header->type != ET_EXEC) return NotSharedObject;
  if (file.header->segment_entry_size != file.header->expected_segment_entry_size())
    return BadSegmentEntrySize;
  if (file.elf) return None;
  const uint64_t table_size = uint64_t{file.header->segment_count} * file.header->segment_entry_size;
  return Bytes(file.bytes()).holds(file.header->segment_table, table_size) ? Damaged : CutInProgramHeaders;
}

// For those that take any file and trust it: musl and the kernel.
Rejection vet_structure(const Image& file) {
  if (file.bytes().size() < sizeof(Elf32_Ehdr)) return TooShort;
  if (file.header) return vet_segment_table(file);
  return has_elf_magic(file.bytes()) ? Damaged : NotElf;
}

Rejection vet_segments(const Image& file, uint64_t page_size, bool checks_alignment_field) {
  bool any = false;
  for (const Segment& segment : file.elf->segments()) {
    if (segment.type != PT_LOAD) continue;
    any = true;
    if (checks_alignment_field && segment.alignment % page_size != 0) return SegmentAlignment;
    const uint64_t unit = checks_alignment_field ? segment.alignment : page_size;
    if ((segment.address - segment.offset) & (unit - 1)) return SegmentMisplaced;
    if (segment.file_size > segment.memory_size) return Damaged;
  }
  return any ? None : NoSegments;
}

// The missing end of a last page reads as zeros. Only a whole missing page raises SIGBUS.
Rejection vet_contents(const Image& file, uint64_t page_size, bool refuses_any_truncation) {
  const uint64_t extent = file.elf->loaded_extent();
  const uint64_t size = file.bytes().size();
  // With its tables read, only e_ident can be wrong, which is judged before or not at all.
  const bool is_damaged = !file.damage().empty() && !file.dynamic;
  if (extent > size && (refuses_any_truncation || is_damaged || extent > round_up(size, page_size)))
    return Truncated;
  return is_damaged ? Damaged : None;
}

Rejection rejection_for_errno(int error) {
  switch (error) {
    case ENOENT: return Absent;
    case EACCES: return NoPermission;
    case EISDIR: return IsDirectory;
    case ENODEV: return IsSpecialFile;
    default: return CannotOpen;
  }
}

}  // namespace

Rejection vet_header(const Image& file, const Runtime& runtime) {
  if (runtime.profile.is_musl()) {
    return file.header && !file.fits_with(runtime.image) ? ForeignFileTaken : vet_structure(file);
  }
  const std::string_view bytes = file.bytes();
  if (bytes.size() < runtime.image.header->size()) return TooShort;
  if (!has_elf_magic(bytes)) return NotElf;
  if (bytes[EI_CLASS] != runtime.image.bytes()[EI_CLASS]) return OtherClass;
  const bool other_machine =
      Bytes(bytes, runtime.architecture.order).u16(18, "e_machine") != runtime.architecture.machine;
  if (const Rejection rejection = vet_identification(bytes, runtime); rejection != None) {
    return other_machine && runtime.profile.skips_any_other_machine ? OtherMachine : rejection;
  }
  if (file.header->version != EV_CURRENT) return BadVersion;
  if (!file.fits_with(runtime.image)) return OtherMachine;
  if (const Rejection rejection = vet_segment_table(file); rejection != None) return rejection;
  const bool unsuitable = file.notes.for_another_system || file.notes.oldest_kernel > runtime.kernel;
  return runtime.profile.checks_kernel_note && unsuitable ? NewerKernel : None;
}

Rejection vet_mapping(const Image& file, const Runtime& runtime) {
  const LoaderProfile& profile = runtime.profile;
  // musl does not check alignment, but maps the wrong bytes if it is off, so the outcome is the same.
  Rejection rejection = vet_segments(file, runtime.page_size, profile.checks_segment_alignment_field);
  if (file.elf->is_debug_file()) return NoDynamicSection;
  if (rejection != None) return rejection;
  if (file.header->type == ET_EXEC && !profile.is_musl()) return FixedAddressProgram;
  if (!file.find_segment(PT_DYNAMIC)) return NoDynamicSection;
  rejection = vet_contents(file, runtime.page_size, profile.reports_truncation);
  if (rejection != None) return rejection;
  return profile.refuses_pie && (file.dynamic->flags_1 & DF_1_PIE) ? PositionIndependentProgram : None;
}

Rejection vet_program(const Image& file, uint64_t page_size) {
  Rejection rejection = file.header && !has_elf_magic(file.bytes()) ? NotElf : vet_structure(file);
  if (rejection == None && file.elf->is_debug_file()) return NoDynamicSection;
  if (rejection == None) rejection = vet_segments(file, page_size, false);
  return rejection == None ? vet_contents(file, page_size, false) : rejection;
}

VettedFile Runtime::vet(const std::string& file_path) const {
  const auto opened = elf_of(system_).images.open(file_path);
  if (!opened) return {opened, rejection_for_errno(opened.error)};
  VettedFile file{opened, vet_header(**opened, *this)};
  if (file.of_header != Rejection::None) return file;
  file.of_mapping = vet_mapping(**opened, *this);
  if (file.of_mapping == Rejection::None && elf_of(system_).is_mounted_noexec(file_path))
    file.of_mapping = Rejection::NoexecMount;
  return file;
}

}  // namespace ldwhy
