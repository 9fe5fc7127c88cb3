#pragma once

#include <deque>

#include "formats/pe/file.hpp"

namespace ldwhy {

struct ImportedLibrary {
  std::string_view name;
  bool is_delayed = false;
  std::vector<std::string_view> symbols{};  // "#12" for an ordinal.
};

// What a file takes from each DLL, in the order of its tables, the delayed ones last.
class PeImports {
 public:
  // Throws FormatError for damage that the loader would meet.
  explicit PeImports(const PeFile& file);
  PeImports(const PeImports&) = delete;
  PeImports& operator=(const PeImports&) = delete;

  std::vector<ImportedLibrary> libraries;

 private:
  void read_plain(const PeFile& file);
  void read_delayed(const PeFile& file);
  void read_symbols(const PeFile& file, uint64_t table, uint64_t base, ImportedLibrary& library);
  std::string_view counted(std::string_view name);

  std::deque<std::string> ordinals_;
  size_t cost_ = 0;
};

}  // namespace ldwhy
