#pragma once

#include <thread>

#include "loader/elf/elf_process.hpp"

namespace ldwhy {

uint64_t relocation_count(const Image& image);

// Reads the references of large libraries on another core, while the search for the remaining ones goes on.
class ReadAhead {
 public:
  // Does nothing unless that will pay.
  void offer(const Runtime& runtime, const Image& image);
  // Binding starts threads of its own, and one too many would stall those that wait for its library.
  void drop_waiting();

 private:
  const Image* take_largest();
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  bool is_working_ = false;
  std::vector<const Image*> waiting_;
  std::jthread worker_;
};

}  // namespace ldwhy
