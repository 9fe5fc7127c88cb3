#pragma once

#include <optional>
#include <string_view>

// What a file is, by how it starts.
namespace ldwhy {

inline bool has_elf_magic(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

// Machine code for another operating system.
struct ForeignCode {
  std::string_view platform;  // "Windows (PE)".
  bool is_program = false;
  bool is_native = true;  // Not so for .NET and WebAssembly, which a runtime on Linux takes too.
};

std::optional<ForeignCode> identify_foreign_code(std::string_view bytes);

// A loadable ELF file, or what may be code for another system.
bool starts_like_machine_code(std::string_view head);

// An ELF program with a file system appended, which holds the real application.
bool is_appimage(std::string_view head);
// By gzip, bzip2, xz, zstd or zip.
bool is_compressed(std::string_view head);
bool is_lfs_pointer(std::string_view head);
bool is_linker_script(std::string_view bytes);
bool is_text(std::string_view bytes);

}  // namespace ldwhy
