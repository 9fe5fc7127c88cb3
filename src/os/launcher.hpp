#pragma once

#include "os/subprocess.hpp"

// For standing in a build where another program would. Only on Linux.
namespace ldwhy {

// Replaces ldwhy with the command. Returns the errno if that fails.
int become(const std::vector<std::string>& command);

// Runs it with ldwhy's own streams and variables, and passes on the signals that are sent to ldwhy meanwhile.
SubprocessResult run_in_own_place(const std::vector<std::string>& command);

[[noreturn]] void die_of(int signal);

// Files that go with this object, or when a signal interrupts ldwhy, unless they are kept.
class ProvisionalFiles {
 public:
  explicit ProvisionalFiles(const std::vector<std::string>& paths);
  ProvisionalFiles(const ProvisionalFiles&) = delete;
  ProvisionalFiles& operator=(const ProvisionalFiles&) = delete;
  ~ProvisionalFiles();

  void keep();

 private:
  std::vector<std::string> paths_;
};

}  // namespace ldwhy
