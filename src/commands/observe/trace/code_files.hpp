#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "os/linux/process_view.hpp"

namespace ldwhy {

// What a tracer needs to know of a program, a loader or a C library.
struct CodeFile {
  uint16_t machine = 0;
  bool wide = true;
  bool has_interpreter = false;
  uint64_t entry = 0;
  std::map<std::string_view, uint64_t> exports{};  // Only those that are watched or read.
  bool looks_for_debugger = false;
  bool emulates_programs = false;

  // 0 if it has no such export.
  uint64_t address_of(std::string_view name, uint64_t base) const;
};

// Reads each file once, however many processes run it.
class CodeFiles {
 public:
  // Null for what cannot be read as ELF.
  const CodeFile* at(const std::string& path);
  const CodeFile* mapped_at(const ProcessView& process, uint64_t address);

 private:
  std::map<std::tuple<uint64_t, uint64_t, int64_t, int64_t>, std::optional<CodeFile>> files_;
};

}  // namespace ldwhy
