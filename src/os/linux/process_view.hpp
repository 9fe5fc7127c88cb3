#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ldwhy {

using SignalSet = uint64_t;

constexpr SignalSet set_of(int signal) { return SignalSet{1} << (signal - 1); }

// Reads a live process, through one of its threads. What is unmapped, forbidden or gone comes back empty.
class ProcessView {
 public:
  struct Life {
    char state = 'X';
    pid_t parent = 0;
    uint64_t threads = 0;
    uint64_t birth = 0;  // It tells apart the processes that have had one number.

    bool has_ended() const { return state == 'Z' || state == 'X'; }
  };

  struct Signals {
    SignalSet pending = 0;  // For this thread or for any.
    SignalSet blocked = 0;
    SignalSet ignored = 0;  // By default too.
    SignalSet handled = 0;
  };

  explicit ProcessView(pid_t thread, bool wide = sizeof(void*) == 8) : thread_(thread), wide_(wide) {}

  // Whether /proc is mounted, and numbers processes as ldwhy does.
  static bool is_available();

  std::string bytes(uint64_t address, size_t most) const;
  std::vector<uint64_t> words(uint64_t address, size_t most) const;
  size_t word_size() const { return wide_ ? 8 : 4; }
  uint64_t word(uint64_t address) const;
  std::string text(uint64_t address) const;

  // These take the name of an entry in its folder of /proc.
  std::string path_of(std::string_view entry) const;
  std::string contents(std::string_view entry) const;
  std::string link(std::string_view entry) const;

  // The values on one line of its status, such as "Uid".
  std::vector<uint64_t> status(std::string_view field, int base = 10) const;
  Signals signals() const;
  // What /proc calls it, such as "socket:[123]" or "/dev/zero".
  std::string file_of(uint64_t descriptor) const;
  // Of a socket, such as "TCP" or "UNIX-STREAM".
  std::string protocol_of(uint64_t descriptor) const;
  bool is_blocking(uint64_t descriptor) const;
  Life life() const;
  uint64_t auxiliary_value(uint64_t type) const;
  std::vector<std::string> arguments() const;
  // The path of the file that is mapped at this address.
  std::string file_at(uint64_t address) const;
  // A path that leads ldwhy to the file which the process reaches by `path`.
  std::string reach(std::string_view path) const;
  bool has_other_root() const;

 private:
  std::vector<uint64_t> as_words(std::string_view bytes) const;

  pid_t thread_;
  bool wide_;
};

// Whether this process would gain a user, a group or capabilities by running the file, and the kernel would
// withhold them because ldwhy traces it.
bool tracing_withholds_privileges(const ProcessView& process, const std::string& file);

}  // namespace ldwhy
