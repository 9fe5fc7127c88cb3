#pragma once

#include <chrono>
#include <mutex>
#include <string_view>

#include "os/streams.hpp"
#include "report/screen.hpp"

// Standard output and standard error.
namespace ldwhy {

// `color` is the value of --color.
Terminal describe_standard_output(std::string_view color);

// "ldwhy: message", on one printable line of standard error.
void print_error(std::string_view message);

// A count on a terminal's standard error, once the work has gone on for a while. It leaves no trace.
class ProgressLine {
 public:
  ProgressLine();
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  // For any thread.
  void operator()(size_t done, size_t total);

 private:
  bool is_enabled_;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point next_update_;
  std::mutex mutex_;
};

}  // namespace ldwhy
