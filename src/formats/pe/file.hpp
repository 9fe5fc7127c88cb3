#pragma once

#include <string>
#include <vector>

#include "support/bytes.hpp"

// The headers of a PE file. Source: Microsoft, "PE Format".
namespace ldwhy {

inline bool has_dos_magic(std::string_view bytes) { return bytes.starts_with("MZ"); }

struct PeSection {
  std::string_view name;
  uint32_t address = 0;
  uint32_t memory_size = 0;
  uint32_t offset = 0;
  uint32_t file_size = 0;
};

class PeFile {
 public:
  enum class Table : uint8_t { Exports = 0, Imports = 1, Resources = 2, DelayedImports = 13, Managed = 14 };
  struct Span {
    uint32_t address = 0;
    uint32_t size = 0;
  };

  // Reads only the headers. Throws FormatError.
  explicit PeFile(std::string_view bytes);

  uint16_t machine = 0;
  uint16_t characteristics = 0;
  uint16_t subsystem = 0;
  bool wide = false;  // PE32+.
  uint8_t linker_major = 0;
  uint8_t linker_minor = 0;
  uint32_t entry_point = 0;
  uint64_t image_base = 0;
  std::vector<PeSection> sections;  // By address.

  bool is_library() const;
  bool is_executable_image() const;
  // A .NET assembly without machine code.
  bool is_managed_only() const;
  std::string machine_name() const;
  // Where the last of its sections ends in the file.
  uint64_t loaded_extent() const;

  Span table(Table which) const;
  // From an address of the image to the end of what the file has of that section.
  Bytes at(uint64_t address, const char* field) const;
  std::string_view name_at(uint64_t address, const char* field) const;
  std::string_view contents(const PeSection& section) const;

 private:
  Bytes file_;
  Bytes tables_;
  uint32_t headers_size_ = 0;
};

}  // namespace ldwhy
