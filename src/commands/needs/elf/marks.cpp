#include "commands/needs/elf/marks.hpp"

#include <bit>
#include <span>

#include "formats/pe/pe_binary.hpp"
#include "formats/signatures.hpp"
#include "loader/elf/elf_system.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {

LoaderMarks marks_of(const Binary& binary) {
  LoaderMarks marks{.libc = linked_libc(binary)};
  const Image* image = if_image(binary);
  if (!image || !image->elf) return marks;
  if (const auto level = static_cast<int>(std::bit_width(image->notes.x86_levels_needed)); level > 1)
    marks.cpu_level = x86_level_name(level);
  if (const auto loader = unless_damaged([&] { return image->elf->interpreter(); })) {
    if (base_name(*loader).starts_with("ld-musl")) marks.libc = Libc::Musl;
    if (image->architecture && binary.is_program() &&
        !has(interpreters_of(*image->architecture, Libc::Glibc), *loader))
      marks.unusual_loader = *loader;
  }
  for (const ElfDependency& dependency :
       image->dynamic ? std::span(image->dynamic->dependencies) : std::span<const ElfDependency>()) {
    if (dependency.kind == ElfDependency::Kind::Auxiliary) marks.auxiliaries.emplace_back(dependency.name);
  }
  const bool is_local = image->dynamic && image->dynamic->runpath && marks.libc != Libc::Musl;
  marks.shares_run_paths = !is_local;
  marks.wants_executable_stack = image->wants_executable_stack();
  return marks;
}

std::string obstacle_in(const Binary& binary) {
  if (const PeBinary* pe = if_pe(binary); pe && pe->is_managed_only()) return "it is a .NET assembly";
  if (!binary.is_for_windows()) {
    if (const auto code = identify_foreign_code(binary.bytes()))
      return format("it is for {}", code->platform);
    if (!has_elf_magic(binary.bytes())) return "it is no ELF file";
  }
  if (binary.stated_size() > binary.bytes().size()) return "it is cut short";
  if (!binary.damage().empty()) return format("it is damaged: {}", binary.damage());
  if (!binary.other_system().empty()) return format("it is for {}", binary.other_system());
  // Bionic's one version.
  if (has(binary.version_needs(), "LIBC", &VersionNeed::name)) return "it is for Android";
  const bool is_loadable = binary.is_program() || binary.kind() == Binary::Kind::Library;
  return is_loadable && binary.is_meant_to_be_loaded() ? "" : "it is neither a program nor a shared library";
}

}  // namespace ldwhy
