#pragma once

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ldwhy {

// The bytes of a file contradict its format. The message starts with the field at fault.
class FormatError : public std::runtime_error {
 public:
  FormatError(std::string_view field, std::string_view problem)
      : std::runtime_error(std::string(field).append(" ").append(problem)) {}
};

// The command line, or something that it names, cannot be used: exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The operating system refused. The message is "subject: reason".
class SystemError : public UsageError {
 public:
  explicit SystemError(const std::string& subject, int error = errno)
      : UsageError(subject + ": " + std::strerror(error)), number(error) {}

  int number;
};

}  // namespace ldwhy
