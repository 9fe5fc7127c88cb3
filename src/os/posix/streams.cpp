#include "os/streams.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "os/posix/plumbing.hpp"

namespace ldwhy {

void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_PATH | O_CLOEXEC);
  }
}

bool is_terminal(Stream stream) { return isatty(static_cast<int>(stream)) != 0; }

std::optional<size_t> terminal_columns() {
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0) return size.ws_col;
  return std::nullopt;
}

IoResult<std::string> read_standard_input(size_t most) { return read_to_end(STDIN_FILENO, most); }

void write_standard_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw SystemError("cannot write to standard output");
}

void write_standard_error(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace ldwhy
