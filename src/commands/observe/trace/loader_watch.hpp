#pragma once

#include "commands/observe/recorded_process.hpp"
#include "commands/observe/trace/code_files.hpp"
#include "os/linux/registers.hpp"

namespace ldwhy {

// The folder and the variables with which this process would start a program now, or has just started one.
RecordedProcess describe_setting(pid_t pid);

// A dlopen that has not returned. A constructor can make another.
struct PendingOpening {
  size_t index = 0;  // In the record.
  uint64_t return_address = 0;
  uint64_t stack = 0;
  size_t earlier_objects = 0;
};

struct WatchedThread {
  pid_t id = 0;
  std::vector<PendingOpening> pending{};
};

// Follows the loader of one process, from an exec or a fork, and keeps its record. It only reads.
class LoaderWatch {
 public:
  // What a breakpoint showed that is the tracer's business.
  enum class Event : uint8_t { None, Refusal, Exit, OtherNamespace };

  // For a process that is stopped just after its exec.
  LoaderWatch(pid_t pid, CodeFiles& files);
  // Takes note of the program that this one has replaced.
  void follow(const RecordedProcess& earlier);
  LoaderWatch forked(pid_t child) const;
  bool is_fork() const { return is_fork_; }

  const RecordedProcess& record() const { return record_; }
  // Why it cannot be watched any further. Empty while it can.
  const Fact& obstacle() const { return obstacle_; }
  ProcessView view(pid_t thread) const { return ProcessView(thread, wide_); }

  Breakpoints breakpoints(const WatchedThread& thread) const;
  Event on_breakpoint(WatchedThread& thread, const Registers& registers);
  void on_signal(const WatchedThread& thread);
  void on_exit(const WatchedThread& thread, int status);
  // What it has begun will end unseen, and is not to be taken for stuck.
  void on_release(WatchedThread& thread);

 private:
  // The start of a link_map, whose address is also the handle that dlopen returns.
  struct Object {
    uint64_t handle = 0;
    uint64_t base = 0;
    uint64_t name = 0;
    uint64_t dynamic = 0;
  };

  uint64_t debug_record(const ProcessView& process) const;
  void read_objects(const ProcessView& process);
  size_t object_at(uint64_t address) const;
  void find_functions(const ProcessView& process);
  void finish_start(const ProcessView& process);
  Event on_loader_activity(const ProcessView& process);
  void begin_opening(WatchedThread& thread, const Registers& registers);
  Event end_opening(WatchedThread& thread, uint64_t handle);

  CodeFiles* files_;
  RecordedProcess record_;
  Fact obstacle_;
  const CodeFile* loader_ = nullptr;
  uint64_t loader_base_ = 0;
  bool wide_ = true;
  bool is_only_asked_ = false;
  bool is_fork_ = false;
  struct {
    uint64_t activity, entry, dlopen, error, exit;
  } at_{};
  uint32_t activity_ = 0;  // The last r_state.
  size_t idle_calls_ = 0;  // Of _dl_debug_state, with no change to the first namespace.
  std::vector<Object> objects_;
  std::multimap<uint64_t, size_t> openings_by_handle_;
  std::optional<size_t> last_own_opening_;  // Made by the C library, with nothing since.
};

}  // namespace ldwhy
