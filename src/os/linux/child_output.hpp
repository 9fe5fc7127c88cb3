#pragma once

#include <sys/types.h>

#include "os/open_file.hpp"

namespace ldwhy {

// Leads a child's standard output and standard error to ldwhy's standard error, and learns what was printed
// where that changes nothing. A terminal or a file is handed to the child itself. A pipe is fed by a process
// that lives for as long as anything can write to it, so that a background job outlives ldwhy.
class ChildOutput {
 public:
  ChildOutput();  // Throws SystemError.

  bool is_readable() const { return source_ >= 0; }
  pid_t relay() const { return relay_; }
  // In the child, before its exec.
  void connect() const;
  // The end of what has been printed, once all of it has been passed on.
  std::string finish();

 private:
  void start_relay();

  Descriptor source_;  // The file, or a socket to the relay.
  off_t start_ = 0;
  Descriptor writer_;
  pid_t relay_ = 0;
};

}  // namespace ldwhy
