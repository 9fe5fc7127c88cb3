#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "report/printable.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kUsualWidth = 80;
constexpr std::chrono::milliseconds kQuietStart(250);
constexpr std::chrono::milliseconds kUpdateInterval(100);

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

bool takes_escapes(int descriptor) { return isatty(descriptor) != 0 && variable("TERM") != "dumb"; }

size_t output_width() {
  if (const auto columns = parse_number(variable("COLUMNS"))) return *columns;
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

// There is nowhere left to report a failure of this.
void write_standard_error(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Terminal describe_standard_output(std::string_view color) {
  const bool suits_color = takes_escapes(STDOUT_FILENO) && variable("NO_COLOR").empty();
  return {.color = color == "auto" ? suits_color : color == "always", .width = output_width()};
}

void write_standard_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void print_error(std::string_view message) {
  write_standard_error(format("ldwhy: {}\n", printable(message)));
}

ProgressLine::ProgressLine()
    : is_enabled_(takes_escapes(STDERR_FILENO)),
      next_update_(std::chrono::steady_clock::now() + kQuietStart) {}

ProgressLine::~ProgressLine() {
  if (is_shown_) std::fputs("\r\033[K", stderr);
}

void ProgressLine::update(size_t done, size_t total) {
  if (!is_enabled_) return;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now < next_update_ || done == total) return;
  next_update_ = now + kUpdateInterval;
  is_shown_ = true;
  write_standard_error(format("\rchecked {} of {}\033[K", done, count_of(total, "file")));
}

}  // namespace ldwhy
