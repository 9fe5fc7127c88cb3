#pragma once

#include <condition_variable>
#include <thread>

#include "loader/process.hpp"

namespace ldwhy {

uint64_t relocation_count(const Image& image);

// Reads the references of large libraries on another core, while the search for the remaining ones goes on.
class ReadAhead {
 public:
  // Does nothing unless that will pay.
  void offer(const Runtime& runtime, const Image& image);

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any offered_;
  std::vector<const Image*> waiting_;
  std::jthread worker_;
};

}  // namespace ldwhy
