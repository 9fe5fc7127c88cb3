#pragma once

#include <mutex>

#include "files/file_tree.hpp"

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
    int descriptor = -1;
    uint64_t offset = 0;

    void write(uint64_t position, std::string_view bytes) const;
  };

  Spool() = default;
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  // The contents outlive it.
  ~Spool();

  Room reserve(uint64_t size);

 private:
  Room extend_file(uint64_t size);

  std::mutex mutex_;
  Room memory_;  // What is left of each.
  Room file_;
  uint64_t file_size_ = 0;
};

}  // namespace ldwhy
