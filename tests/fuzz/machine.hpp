#pragma once

#include <elf.h>

#include <cstring>

#include "files/memory_tree.hpp"
#include "formats/elf/stub_library.hpp"
#include "fuzz.hpp"
#include "inventory/inventory.hpp"

// A small machine around the input, for the readers that find their own files.
namespace ldwhy::fuzz {

inline constexpr const char* kLoader = "/lib64/ld-linux-x86-64.so.2";

inline std::string library(const StubLibrary& stub) {
  return write_stub_library(stub, *find_architecture("x86-64"));
}

// It names the loader, and its constants are in a .rodata section.
inline std::string program(const StubLibrary& stub) {
  constexpr char kSectionNames[] = "\0.rodata";
  std::string bytes = library(stub);
  const auto add = [&](const void* data, size_t size) {
    bytes.append(static_cast<const char*>(data), size);
    return bytes.size() - size;
  };
  Elf64_Ehdr header;
  std::memcpy(&header, bytes.data(), sizeof header);
  const size_t end_of_segments = header.e_phoff + header.e_phnum * sizeof(Elf64_Phdr);
  const size_t length = std::strlen(kLoader) + 1;
  const Elf64_Phdr loader{.p_type = PT_INTERP, .p_offset = add(kLoader, length), .p_filesz = length};
  const size_t names = add(kSectionNames, sizeof kSectionNames);
  const Elf64_Shdr sections[]{{},
                              {.sh_name = 1,
                               .sh_type = SHT_PROGBITS,
                               .sh_offset = end_of_segments,
                               .sh_size = names - end_of_segments},
                              {.sh_type = SHT_STRTAB, .sh_offset = names, .sh_size = sizeof kSectionNames}};
  header.e_type = ET_EXEC;
  header.e_shoff = add(sections, sizeof sections);
  header.e_shentsize = sizeof(Elf64_Shdr);
  header.e_shnum = 3;
  header.e_shstrndx = 2;
  std::memcpy(bytes.data(), &header, sizeof header);
  std::memcpy(bytes.data() + end_of_segments - sizeof loader, &loader, sizeof loader);
  return bytes;
}

inline void add_loader(MemoryTree& files) {
  files.add_file(kLoader, library({.soname = "ld-linux-x86-64.so.2",
                                   .constants = {"ld.so release version 2.36", "/lib/", "/usr/lib/"}}));
}

inline void add_as_each(MemoryTree& files, std::string_view text, const Strings& paths) {
  for (const std::string& path : paths) files.add_file(path, FileContent{text, nullptr});
}

struct Machine {
  // Each of `paths` holds the text.
  explicit Machine(const FileTree& below, std::string_view text = "", const Strings& paths = {})
      : files(below, text, paths) {}

  struct Files : MemoryTree {
    Files(const FileTree& below, std::string_view text, const Strings& paths) : MemoryTree(&below) {
      add_as_each(*this, text, paths);
    }
  };
  const Files files;
  const TargetSystem system{files, {.variables = {}, .cpu_level = "x86-64-v2", .is_elsewhere = true}};
  const Inventory inventory{system, {}};
};

}  // namespace ldwhy::fuzz
