#pragma once

#include <mutex>
#include <optional>

#include "os/open_file.hpp"

namespace ldwhy {

// Holds what is unpacked: the first part in memory, and the rest in a temporary file that has no name.
// Either is mapped, so that only the pages that are looked at count towards this process.
// Safe to share between threads. Throws UsageError if there is no room.
class Spool {
 public:
  static constexpr uint64_t kMemoryBytes = uint64_t{128} << 20;

  // Reads as zeros until it is written.
  struct Room {
    FileContent content;
    const OpenFile* file = nullptr;
    uint64_t offset = 0;

    void write(uint64_t position, std::string_view bytes) const;
  };

  // Its content outlives the spool.
  Room reserve(uint64_t size);

 private:
  std::mutex mutex_;
  std::optional<OpenFile> in_memory_;
  std::optional<OpenFile> on_disk_;
  Room memory_;  // What is left of each.
  Room file_;
};

}  // namespace ldwhy
