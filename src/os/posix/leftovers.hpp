#pragma once

#include <sys/types.h>

#include <csignal>
#include <string>
#include <vector>

namespace ldwhy {

// What must not outlive ldwhy. On SIGINT, SIGTERM, SIGHUP, SIGQUIT or SIGPIPE the process groups are ended,
// the folders are removed, and ldwhy dies of the signal. One that is ignored or handled is left as it is.
//
// An object is a lock on the lists, during which an interrupt waits: make a thing and list it under one.
class Leftovers {
 public:
  Leftovers();
  Leftovers(const Leftovers&) = delete;
  Leftovers& operator=(const Leftovers&) = delete;
  ~Leftovers();

  std::vector<std::string>& folders;
  std::vector<pid_t>& process_groups;
  sigset_t earlier_mask{};  // For a child that is started under the lock.
};

}  // namespace ldwhy
