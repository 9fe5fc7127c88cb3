#pragma once

#include "loader/elf/elf_process.hpp"

namespace ldwhy {

// The block of thread-local storage that is sized at start-up and never grows.
class StaticTls {
 public:
  // Lays out the blocks of the objects that are loaded now, which always fit.
  explicit StaticTls(const ElfProcess& process);

  bool holds(const LoadedObject& object) const { return object.stage == 0 || placed_.contains(object); }
  // Finds room in the surplus for the object's whole PT_TLS block, and returns how much that took.
  std::optional<uint64_t> place(const LoadedObject& object, bool is_required);
  uint64_t free_bytes() const { return limit_ - used_; }

 private:
  uint64_t end_after(uint64_t start, const Segment& block) const;

  bool grows_down_;
  uint64_t used_;
  uint64_t limit_ = 0;
  uint64_t alignment_;
  uint64_t optional_allowance_ = 0;
  ObjectSet placed_;
};

}  // namespace ldwhy
