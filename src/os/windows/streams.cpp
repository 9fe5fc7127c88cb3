#include "os/streams.hpp"

#include <array>

#include "os/windows/plumbing.hpp"

namespace ldwhy {
namespace {

HANDLE standard_handle(Stream stream) {
  return GetStdHandle(stream == Stream::Input    ? STD_INPUT_HANDLE
                      : stream == Stream::Output ? STD_OUTPUT_HANDLE
                                                 : STD_ERROR_HANDLE);
}

std::optional<DWORD> console_mode(Stream stream) {
  if (DWORD mode = 0; GetConsoleMode(standard_handle(stream), &mode)) return mode;
  return std::nullopt;
}

// A console takes UTF-16, whatever its code page is. A file or a pipe gets UTF-8. Returns the errno, or 0.
int write_to(Stream stream, std::string_view text) {
  constexpr size_t kMostUnits = 8192;
  HANDLE handle = standard_handle(stream);
  if (!console_mode(stream)) return write_all(descriptor_of(handle), text);
  const std::wstring wide = widened(text);
  for (std::wstring_view rest = wide; !rest.empty();) {
    auto count = static_cast<DWORD>(std::min(rest.size(), kMostUnits));
    if (count < rest.size() && IS_HIGH_SURROGATE(rest[count - 1])) --count;
    if (!WriteConsoleW(handle, rest.data(), count, &count, nullptr)) return last_errno();
    rest.remove_prefix(count);
  }
  return 0;
}

IoResult<std::string> read_console(size_t most) {
  constexpr wchar_t kControlZ = 0x1a;
  std::wstring text;
  std::array<wchar_t, 4096> buffer{};
  for (DWORD count = 1; count > 0 && text.size() <= most;) {
    if (!ReadConsoleW(standard_handle(Stream::Input), buffer.data(), buffer.size(), &count, nullptr))
      return {.error = last_errno()};
    const std::wstring_view typed(buffer.data(), count);
    text += typed.substr(0, typed.find(kControlZ));
    if (typed.find(kControlZ) != std::wstring_view::npos) break;
  }
  return {narrowed(text)};
}

}  // namespace

// Handles are not reused for the standard streams. This keeps an empty drive, or a child that crashes, from
// waiting in a dialog.
void reserve_standard_descriptors() {
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
}

// A console for output counts if it can be made to understand escape sequences. Wine's only says that it
// does.
bool is_terminal(Stream stream) {
  const auto mode = console_mode(stream);
  if (!mode || stream == Stream::Input) return mode.has_value();
  return wine_release().empty() &&
         SetConsoleMode(standard_handle(stream),
                        *mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::optional<size_t> terminal_columns() {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (!GetConsoleScreenBufferInfo(standard_handle(Stream::Output), &screen)) return std::nullopt;
  // One less than there are: an old console starts a new line as soon as the last is filled.
  return static_cast<size_t>(screen.srWindow.Right - screen.srWindow.Left);
}

IoResult<std::string> read_standard_input(size_t most) {
  return console_mode(Stream::Input) ? read_console(most)
                                     : read_to_end(descriptor_of(standard_handle(Stream::Input)), most);
}

void write_standard_output(std::string_view text) {
  if (const int error = write_to(Stream::Output, text))
    throw SystemError("cannot write to standard output", error);
}

void write_standard_error(const std::string& text) { write_to(Stream::Error, text); }

}  // namespace ldwhy
