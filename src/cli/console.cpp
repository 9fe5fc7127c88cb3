#include "cli/console.hpp"

#include "os/this_process.hpp"
#include "report/printable.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kUsualWidth = 80;
constexpr std::chrono::milliseconds kQuietStart(250);
constexpr std::chrono::milliseconds kUpdateInterval(100);

std::string_view variable(const char* name) { return own_variable(name).value_or(""); }

bool takes_escapes(Stream stream) { return is_terminal(stream) && variable("TERM") != "dumb"; }

size_t output_width() {
  if (const auto chosen = parse_number(variable("COLUMNS"))) return *chosen;
  const auto columns = terminal_columns();
  return columns == 0U ? kUsualWidth : columns.value_or(0);
}

}  // namespace

Terminal describe_standard_output(std::string_view color) {
  const bool suits_color = takes_escapes(Stream::Output) && variable("NO_COLOR").empty();
  return {.color = color == "auto" ? suits_color : color == "always", .width = output_width()};
}

void print_error(std::string_view message) {
  write_standard_error(format("ldwhy: {}\n", printable(message)));
}

ProgressLine::ProgressLine()
    : is_enabled_(takes_escapes(Stream::Error)),
      next_update_(std::chrono::steady_clock::now() + kQuietStart) {}

ProgressLine::~ProgressLine() {
  if (is_shown_) write_standard_error("\r\033[K");
}

void ProgressLine::operator()(size_t done, size_t total) {
  if (!is_enabled_) return;
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now < next_update_ || done == total) return;
  next_update_ = now + kUpdateInterval;
  is_shown_ = true;
  write_standard_error(format("\rchecked {} of {}\033[K", done, count_of(total, "file")));
}

}  // namespace ldwhy
