#pragma once

#include <thread>

#include "loader/elf/elf_process.hpp"

// The shortcut to a verdict. For most references it matters only that something in scope defines them, and
// not which object does.
namespace ldwhy {

// The positions in the user's list of the references that need a full lookup, in order. Throws FormatError if
// its relocations, or their symbols, are damaged.
std::vector<uint32_t> references_in_question(const Runtime& runtime, const LoadedObject& user);
// Does most of that work in advance, if there is enough of it to pay for threads.
void find_providers_on_all_cores(const Runtime& runtime, const Scope& users);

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
