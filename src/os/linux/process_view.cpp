#include "os/linux/process_view.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstring>

#include "os/disk.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kLongestInterpreterLine = 256;

std::vector<uint64_t> values_in(std::string_view text, std::string_view field, int base) {
  std::vector<uint64_t> values;
  const size_t line = text.find(format("\n{}:", field));
  if (line == std::string::npos) return values;
  const std::string_view rest = text.substr(line + field.size() + 2);
  for (const std::string_view word : tokens(rest.substr(0, rest.find('\n'))))
    values.push_back(parse_number(word, base).value_or(0));
  return values;
}

uint64_t first_or_zero(const std::vector<uint64_t>& values) { return values.empty() ? 0 : values[0]; }

bool may_trace_anything() {
  static const uint64_t capabilities = first_or_zero(ProcessView(getpid()).status("CapEff", 16));
  return (capabilities >> CAP_SYS_PTRACE & 1) != 0;
}

}  // namespace

bool ProcessView::is_available() {
  return disk::link_target("/proc/self").or_empty() == std::to_string(getpid());
}

std::string ProcessView::bytes(uint64_t address, size_t most) const {
  std::string bytes(most, '\0');
  const iovec here{bytes.data(), most};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it points into another process.
  const iovec there{reinterpret_cast<void*>(static_cast<uintptr_t>(address)), most};
  bytes.resize(static_cast<size_t>(std::max<ssize_t>(0, process_vm_readv(thread_, &here, 1, &there, 1, 0))));
  return bytes;
}

std::vector<uint64_t> ProcessView::as_words(std::string_view bytes) const {
  const size_t size = word_size();
  std::vector<uint64_t> words(bytes.size() / size);
  // Narrow words are watched on little-endian machines only.
  for (size_t i = 0; i < words.size(); ++i) std::memcpy(&words[i], bytes.data() + i * size, size);
  return words;
}

std::vector<uint64_t> ProcessView::words(uint64_t address, size_t most) const {
  return as_words(bytes(address, most * word_size()));
}

uint64_t ProcessView::word(uint64_t address) const { return first_or_zero(words(address, 1)); }

std::string ProcessView::text(uint64_t address) const {
  std::string text = bytes(address, PATH_MAX);
  return text.substr(0, text.find('\0'));
}

std::string ProcessView::path_of(std::string_view entry) const {
  return format("/proc/{}/{}", thread_, entry);
}

std::string ProcessView::contents(std::string_view entry) const {
  return disk::read_stream(path_of(entry)).or_empty();
}

std::string ProcessView::link(std::string_view entry) const {
  return disk::link_target(path_of(entry)).or_empty();
}

std::vector<uint64_t> ProcessView::status(std::string_view field, int base) const {
  return values_in(contents("status"), field, base);
}

ProcessView::Signals ProcessView::signals() const {
  constexpr SignalSet kIgnoredByDefault =
      set_of(SIGCHLD) | set_of(SIGCONT) | set_of(SIGURG) | set_of(SIGWINCH);
  const std::string status = contents("status");
  const auto set = [&](std::string_view field) { return first_or_zero(values_in(status, field, 16)); };
  return {set("SigPnd") | set("ShdPnd"), set("SigBlk"), set("SigIgn") | (kIgnoredByDefault & ~set("SigCgt")),
          set("SigCgt")};
}

std::string ProcessView::file_of(uint64_t descriptor) const {
  return link(format("fd/{}", static_cast<int>(descriptor)));
}

std::string ProcessView::protocol_of(uint64_t descriptor) const {
  std::array<char, 64> name{};
  getxattr(path_of(format("fd/{}", static_cast<int>(descriptor))).c_str(), "system.sockprotoname",
           name.data(), name.size() - 1);
  return name.data();
}

bool ProcessView::is_blocking(uint64_t descriptor) const {
  const auto flags = values_in(contents(format("fdinfo/{}", static_cast<int>(descriptor))), "flags", 8);
  return !flags.empty() && (flags[0] & O_NONBLOCK) == 0;
}

ProcessView::Life ProcessView::life() const {
  constexpr size_t kThreads = 17;
  constexpr size_t kBirth = 19;
  const std::string stat = contents("stat");
  const auto fields = tokens(std::string_view(stat).substr(stat.rfind(')') + 1));
  if (fields.size() <= kBirth) return {};
  const auto number = [&](size_t index) { return parse_number(fields[index]).value_or(0); };
  return {fields[0][0], static_cast<pid_t>(number(1)), number(kThreads), number(kBirth)};
}

uint64_t ProcessView::auxiliary_value(uint64_t type) const {
  const std::vector<uint64_t> pairs = as_words(contents("auxv"));
  for (size_t i = 0; i + 1 < pairs.size(); i += 2) {
    if (pairs[i] == type) return pairs[i + 1];
  }
  return 0;
}

std::vector<std::string> ProcessView::arguments() const {
  const std::string line = contents("cmdline");
  const std::vector<std::string_view> words = split(line, {"\0", 1});
  return {words.begin(), words.end() - 1};
}

std::string ProcessView::file_at(uint64_t address) const {
  const std::string maps = contents("maps");
  for (const std::string_view line : tokens(maps, "\n")) {
    const auto range = split(line.substr(0, line.find(' ')), "-");
    if (range.size() == 2 && parse_number(range[0], 16) <= address && address < parse_number(range[1], 16))
      return std::string(line.substr(std::min(line.find('/'), line.size())));
  }
  return "";
}

std::string ProcessView::reach(std::string_view path) const {
  for (const std::string_view own : {"/proc/self/", "/proc/thread-self/"}) {
    if (path.starts_with(own)) return path_of(path.substr(own.size()));
  }
  if (path.starts_with("/dev/fd/")) return path_of(path.substr(std::string_view("/dev/").size()));
  return path_of(is_absolute(path) ? "root" : "cwd/").append(path);
}

bool ProcessView::has_other_root() const { return !disk::is_same_file(path_of("root"), "/"); }

bool tracing_withholds_privileges(const ProcessView& process, const std::string& file) {
  if (may_trace_anything()) return false;
  const std::string head = disk::read_head(file, kLongestInterpreterLine).or_empty();
  const auto line = tokens(std::string_view(head).substr(head.starts_with("#!") ? 2 : head.size()));
  const std::string program = line.empty() ? file : process.reach(line[0]);
  const auto status = disk::status(program);
  const auto has_other = [&](std::string_view field, uint64_t wanted) {
    const std::vector<uint64_t> ids = process.status(field);
    return ids.size() < 2 || ids[0] != wanted || ids[1] != wanted;
  };
  return status && (((status->mode & S_ISUID) != 0 && has_other("Uid", status->owner)) ||
                    ((status->mode & S_ISGID) != 0 && has_other("Gid", status->group)) ||
                    (disk::has_capabilities(program) && has_other("Uid", 0)));
}

}  // namespace ldwhy
