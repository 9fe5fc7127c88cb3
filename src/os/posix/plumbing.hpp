#pragma once

#include <functional>

#include "os/descriptor_io.hpp"
#include "os/open_file.hpp"

// What the files of os/ for POSIX and Linux share.
namespace ldwhy {

struct Pipe {
  Pipe();

  Descriptor reader, writer;
  int error = 0;
};

// Words as exec takes them.
class ExecWords {
 public:
  explicit ExecWords(std::vector<std::string> words);
  ExecWords(const ExecWords&) = delete;

  char* const* get() const { return pointers_.data(); }

 private:
  std::vector<std::string> words_;
  std::vector<char*> pointers_;
};

struct ForkedChild {
  int id = -1;  // Stays negative after a failure, which leaves errno set.
  Descriptor socket{};
};

// Runs `body` in a copy of this process, with the other end of the socket, which an exec closes.
ForkedChild fork_child(const std::function<void(int socket)>& body);

}  // namespace ldwhy
