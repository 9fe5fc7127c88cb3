#include "commands/observe/trace/tracer.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "findings/facts/runs.hpp"
#include "knowledge/library_names.hpp"
#include "os/disk.hpp"
#include "os/linux/stops.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr int kCallsOverheard = 2000;

bool is_at(pid_t thread, const Breakpoints& breakpoints) {
  const auto registers = read_registers(thread);
  return registers && has(breakpoints, registers->instruction);
}

// Whether the call opens a shared library, or maps a file's code.
bool reaches_for_library(const SystemCall& call, const ProcessView& process) {
#ifdef SYS_mmap
  if (call.number == SYS_mmap)
    return (call.arguments[2] & PROT_EXEC) != 0 && (call.arguments[3] & MAP_ANONYMOUS) == 0;
#endif
  if (call.number != SYS_openat) return false;
  const std::string path = process.text(call.arguments[1]);
  return is_shared_library_name(base_name(path)) && !base_name(path).starts_with("ld.so.");
}

bool opens_fuse(const SystemCall& call, const ProcessView& process) {
  const auto is_named_at = [&](size_t place) {
    return (call.arguments[place + 1] & O_ACCMODE) == O_RDWR &&
           process.text(call.arguments[place]) == "/dev/fuse";
  };
#ifdef SYS_open
  if (call.number == SYS_open) return is_named_at(0);
#endif
  return call.number == SYS_openat && is_named_at(1);
}

// As a JVM does with a library that it has taken out of a jar.
bool deletes_opened_file(const SystemCall& call, const ProcessView& process, const RecordedProcess& record) {
  uint64_t address = call.number == SYS_unlinkat ? call.arguments[1] : 0;
#ifdef SYS_unlink
  if (call.number == SYS_unlink) address = call.arguments[0];
#endif
  if (address == 0 || record.openings.empty()) return false;
  const std::string path = process.text(address);
  return std::ranges::any_of(record.openings, [&](const RecordedOpening& one) {
    return one.existed && base_name(one.opening.name) == base_name(path);
  });
}

}  // namespace

Tracer::Tracer(pid_t child, const std::string& program, bool overhears)
    : overhears_(overhears), child_(child), recorder_(child) {
  // Were ldwhy killed, its breakpoints would end a program at some later time, in the midst of anything.
  constexpr long kOptions = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                            PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD |
                            PTRACE_O_EXITKILL;
  const ProcessView process(child);
  births_[child] = process.life().birth;
  if (!ProcessView::is_available()) {
    recorder_.add_unwatched({child, program, obstacle::not_in_proc()});
  } else if (tracing_withholds_privileges(process, program)) {
    recorder_.add_unwatched({child, program, obstacle::privileged(false)});
  } else if (ptrace(PTRACE_SEIZE, child, nullptr, kOptions) != 0) {
    recorder_.add_unwatched({child, program, obstacle::ptrace_refused(std::strerror(errno))});
  } else {
    threads_[child] = {{child}, child};
  }
}

void Tracer::on_status(pid_t id, int status) {
  const auto found = threads_.find(id);
  if (!WIFSTOPPED(status)) {
    forget(id);
    unclaimed_.erase(id);
  } else if (event_of(status) == PTRACE_EVENT_EXEC) {
    on_exec(id);
  } else if (found != threads_.end()) {
    on_stop(found->second, status);
  } else if (event_of(status) != 0) {
    unclaimed_[id] = status;
  }
  resume_those_held();
}

void Tracer::on_stop(Thread& thread, int status) {
  const bool was_stepping = std::exchange(thread.is_stepping, false);
  const int signal = WSTOPSIG(status);
  int kept_signal = 0;
  switch (event_of(status)) {
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
    case PTRACE_EVENT_CLONE: on_birth(thread); break;
    case PTRACE_EVENT_EXIT: return on_exit(thread);
    case PTRACE_EVENT_STOP:
      thread.is_stepping = was_stepping;  // The step's trap may be yet to come.
      // It may have been forked just as a breakpoint had taken the handler away.
      if (std::exchange(thread.is_newborn, false)) thread.trap->restore(thread.watch->view(thread.id));
      if (signal == SIGTRAP) break;
      thread.transfer.end();
      if (thread.is_leaving) break;
      ptrace(PTRACE_LISTEN, thread.id, nullptr, nullptr);  // It stays stopped until SIGCONT.
      return;
    default:
      if (signal == kSystemCallStop) {
        thread.call ? on_call_ended(thread) : on_call_entered(thread);
      } else if (signal == SIGTRAP && signal_of(thread.id).si_code == TRAP_HWBKPT) {
        on_breakpoint(thread, 0);
      } else if (signal == SIGTRAP && was_stepping) {
        thread.stepping_from = 0;
        kept_signal = thread.trap->restore(thread.watch->view(thread.id),
                                           signal_of(thread.id).si_code <= 0 ? SIGTRAP : 0);
      } else if (signal == SIGTRAP && thread.trap && thread.trap->is_blocked() &&
                 is_at(thread.id, thread.armed)) {
        // One that was pending has taken the breakpoint's place.
        kept_signal = on_breakpoint(thread, SIGTRAP);
      } else {
        kept_signal = on_signal(thread, signal);
      }
  }
  if (thread.awaited == 0) return resume(thread, kept_signal);
  thread.held_signal = kept_signal;
  held_.push_back(thread.id);
}

void Tracer::on_birth(const Thread& parent) {
  const auto id = static_cast<pid_t>(event_message(parent.id));
  if (id == 0) return;
  Thread& thread = threads_[id] = {{id}, parent.pid, parent.watch};
  thread.is_leaving = parent.is_leaving;
  if (tgkill(parent.pid, id, 0) != 0 && errno == ESRCH) {
    thread.pid = id;
    thread.watch = std::make_shared<LoaderWatch>(parent.watch->forked(id));
    births_[id] = ProcessView(id).life().birth;
    thread.is_newborn = true;
    sequels_.on_fork(parent.pid, id);
    router_.on_fork(parent.id, id);
  }
  thread.trap = parent.trap->for_child(id, thread.pid == id);
  if (const auto first = unclaimed_.extract(id)) on_stop(thread, first.mapped());
}

void Tracer::on_exec(pid_t pid) {
  // Whichever thread called it now has the number of the process.
  const auto caller = threads_.find(static_cast<pid_t>(event_message(pid)));
  const bool is_leaving = caller != threads_.end() && caller->second.is_leaving;
  const auto watch = std::make_shared<LoaderWatch>(pid, files_);
  if (caller != threads_.end() && caller->second.watch) watch->follow(caller->second.watch->record());
  sequels_.before_exec(pid);
  if (caller != threads_.end()) {
    if (caller->second.watch) caller->second.watch->on_release(caller->second);
    forget(caller->first);
  }
  forget(pid);
  Thread& thread = threads_[pid] = {{pid}, pid, watch};
  thread.is_leaving = is_leaving;
  thread.trap.emplace(pid);
  thread.call = SystemCall{SYS_execve};
  sequels_.after_exec(pid);
  const ProcessView process(pid);
  if (tracing_withholds_privileges(process, process.path_of("exe"))) release(pid, obstacle::privileged(true));
  resume(thread);
}

void Tracer::on_exit(Thread& thread) {
  if (thread.watch && !thread.watch->obstacle()) {
    thread.watch->on_exit(thread, static_cast<int>(event_message(thread.id)));
    const RecordedProcess& process = thread.watch->record();
    if (process.start == Progress::Refused || process.was_ended_by_loader || process.has_crashed)
      keeper_.keep_files_of(process);
  }
  note_refused_program(thread);
  ptrace(PTRACE_DETACH, thread.id, nullptr, nullptr);
  forget(thread.id);
}

int Tracer::on_breakpoint(Thread& thread, int signal) {
  signal = thread.trap->restore(thread.watch->view(thread.id), signal);
  const auto registers = read_registers(thread.id);
  if (!registers || thread.is_leaving) return signal;
  const bool is_repeat = registers->instruction == thread.stepping_from;
  switch (is_repeat ? LoaderWatch::Event::None : thread.watch->on_breakpoint(thread, *registers)) {
    case LoaderWatch::Event::None: break;
    case LoaderWatch::Event::Refusal:
      thread.calls_to_overhear = overhears_ ? kCallsOverheard : 0;
      sequels_.on_refusal(thread.pid);
      keeper_.keep_files_of(thread.watch->record());
      break;
    case LoaderWatch::Event::Exit: thread.has_called_exit = true; break;
    case LoaderWatch::Event::OtherNamespace: note_unwatched(thread, obstacle::other_namespace());
  }
  thread.is_stepping =
      must_step_past_breakpoints() && has(thread.watch->breakpoints(thread), registers->instruction);
  thread.stepping_from = thread.is_stepping ? registers->instruction : 0;
  return signal;
}

void Tracer::on_call_entered(Thread& thread) {
  const std::optional<CallRegisters> entry = read_call(thread.id);
  if (!entry) return;
  const SystemCall& call = thread.call.emplace(entry->call);
  const ProcessView process = thread.watch->view(thread.id);
  thread.has_seen_signal = false;
  thread.wait.on_call_entered(call);
  if (thread.transfer.is_under_way()) return;
  thread.trap->on_call_entered(*entry, process);
  if (thread.calls_to_overhear > 0) {
    --thread.calls_to_overhear;
    recorder_.overhear(text_printed_by(call, process));
  }
  if (thread.is_leaving) return;
  if (const std::string program = program_started_by(call, process); !program.empty()) {
    before_exec(thread, program);
  } else if (call.number == SYS_ptrace) {
    before_ptrace(thread, call.arguments[0], call.arguments[1]);
  } else if (call.number == SYS_clone && (call.arguments[0] & CLONE_UNTRACED) != 0) {
    // That is LeakSanitizer's tracer. It mostly comes when the program is over, and then nothing is missed.
    release_to_debugger(thread, thread.pid, thread.has_called_exit ? Fact() : obstacle::debugged());
  } else if (thread.watch->record().is_static && reaches_for_library(call, process)) {
    release(thread.pid, obstacle::static_program());
  } else if (opens_fuse(call, process)) {
    // ldwhy would wait for the files that it serves, and it for ldwhy. A bundle forks one for nothing else.
    release(thread.pid, thread.watch->is_fork() ? Fact() : obstacle::serves_files());
  } else if (deletes_opened_file(call, process, thread.watch->record())) {
    keeper_.keep_files_of(thread.watch->record());
  }
}

void Tracer::on_call_ended(Thread& thread) {
  const SystemCall call = *std::exchange(thread.call, std::nullopt);
  const std::optional<CallRegisters> end = read_call(thread.id);
  if (!end) return;
  const ProcessView process = thread.watch->view(thread.id);
  int64_t result = end->result;
  thread.wait.on_call_ended();
  if (result == -EINTR) result = thread.wait.on_interrupted(thread.id, process, sockets_, was_woken(thread));
  thread.trap->on_call_ended(call);
  thread.flood.on_call_ended(call);
  sockets_.on_call_ended(call, result, process);
  if (thread.transfer.is_under_way()) {
    thread.transfer.go_on(call, result, was_woken(thread), process);
  } else if (TransferKeeper::is_short(call, end->result, process) && was_woken(thread)) {
    thread.transfer.begin(thread.id, call, *end, process);
  } else if (result == 0 && process.bytes(end->stack, 1).empty() && errno == EPERM) {
    release(thread.pid, obstacle::unreadable(true));
  }
}

// Returns the signal to resume it with.
int Tracer::on_signal(Thread& thread, int signal) {
  const siginfo_t details = signal_of(thread.id);
  if ((details.si_code == SI_USER || details.si_code == SI_TKILL) && details.si_pid != getpid() &&
      thread.pid == child_)
    deliveries_.emplace(signal, details.si_pid);
  if (!thread.watch) return signal;
  for (auto& [id, other] : threads_) other.has_seen_signal |= other.pid == thread.pid;
  router_.take_back(thread.id, details);
  if (!thread.is_leaving) thread.watch->on_signal(thread);
  if (const auto place = read_call(thread.id); place && thread.flood.on_signal(place->instruction))
    release(thread.pid, obstacle::signal_flood());
  const ProcessView::Signals now = ProcessView(thread.id).signals();
  // Another thread may be at a breakpoint, which takes SIGTRAP's action away for a moment.
  if (signal == SIGTRAP && thread.trap->is_ignored() && details.si_code <= 0) return 0;
  if (signal == SIGTRAP && thread.trap->has_handler() && thread.watch.use_count() > 1) {
    release(thread.pid, obstacle::handles_traps());
    thread.awaited = thread.pid;
  }
  if ((now.ignored & set_of(signal)) != 0) return signal;
  if ((now.handled & set_of(signal)) != 0) {
    const auto rightful = threads_.find(router_.rightful_thread(thread.pid, details));
    if (rightful != threads_.end() && rightful->first != thread.id && !thread.is_leaving &&
        router_.hand_over(thread.pid, rightful->first, details))
      return 0;
    thread.trap->on_handler(signal, now.blocked);
  }
  thread.transfer.end();
  return signal;
}

// For a thread at the end of a call. The signal that woke it may have been taken by another since.
bool Tracer::was_woken(const Thread& thread) const {
  if (thread.is_leaving || thread.has_seen_signal) return true;
  const ProcessView::Signals now = ProcessView(thread.id).signals();
  return (now.pending & ~now.blocked) != 0 || std::ranges::any_of(threads_, [&](const auto& entry) {
           return entry.second.pid == thread.pid && has_taken_signal(entry.first);
         });
}

void Tracer::before_exec(Thread& thread, std::string path) {
  const ProcessView process(thread.id);
  const std::string file = process.reach(path);
  if (const auto name = disk::link_target(file); name && path.starts_with("/proc/self/")) path = *name;
  if (thread.attempted_program != path) note_refused_program(thread);
  if (access(file.c_str(), X_OK) != 0) return;
  if (tracing_withholds_privileges(process, file))
    return release(thread.pid, obstacle::privileged(false), path);
  thread.attempted_program = std::move(path);
}

void Tracer::before_ptrace(Thread& thread, uint64_t request, uint64_t target) {
  const auto kind = static_cast<uint32_t>(request);
  if (kind == PTRACE_TRACEME) release(thread.pid, obstacle::debugged());
  if (kind != PTRACE_ATTACH && kind != PTRACE_SEIZE) return;
  const std::string numbering = ProcessView(thread.id).link("ns/pid");
  const auto found = std::ranges::find_if(threads_, [&](const auto& entry) {
    const std::vector<uint64_t> numbers = ProcessView(entry.first).status("NSpid");
    const uint64_t own_number = numbers.empty() ? static_cast<uint64_t>(entry.first) : numbers.back();
    return own_number == static_cast<uint32_t>(target) &&
           ProcessView(entry.first).link("ns/pid") == numbering;
  });
  if (found != threads_.end()) release_to_debugger(thread, found->second.pid, obstacle::debugged());
}

void Tracer::note_refused_program(Thread& thread) {
  if (thread.attempted_program.empty()) return;
  RecordedProcess process = describe_setting(thread.id);
  process.pid = thread.pid;
  process.program = std::exchange(thread.attempted_program, "");
  process.start = Progress::Undone;
  keeper_.keep_files_of(process);
  recorder_.add(std::move(process));
}

void Tracer::note_unwatched(const Thread& thread, const Fact& reason, std::string program) {
  if (program.empty() && thread.watch) program = thread.watch->record().program;
  recorder_.add_unwatched({thread.pid, std::move(program), reason});
}

void Tracer::release(pid_t pid, const Fact& reason, const std::string& program) {
  for (auto& [id, thread] : threads_) {
    if (thread.pid != pid || std::exchange(thread.is_leaving, true)) continue;
    if (reason) note_unwatched(thread, reason, program);
    ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
  }
}

// Attaching will cut its transfers short in any case.
void Tracer::release_to_debugger(Thread& debugger, pid_t pid, const Fact& reason) {
  release(pid, reason);
  debugger.awaited = pid;
  for (auto& [id, thread] : threads_) thread.must_leave_now |= thread.pid == pid;
}

std::chrono::milliseconds Tracer::keep_time() {
  const auto now = WaitKeeper::Clock::now();
  auto next = now + std::chrono::hours(1);
  for (auto& [id, thread] : threads_) next = std::min(next, thread.wait.keep_deadline(id).value_or(next));
  return std::chrono::ceil<std::chrono::milliseconds>(next - now);
}

bool Tracer::has_transfer_under_way() const {
  return std::ranges::any_of(threads_,
                             [](const auto& entry) { return entry.second.transfer.is_under_way(); });
}

bool Tracer::has_traced(pid_t pid) const {
  const auto found = births_.find(pid);
  return found != births_.end() && found->second == ProcessView(pid).life().birth;
}

void Tracer::release_all(const Fact& reason, bool is_patient) {
  // Those whose parents were killed as they forked, and those that were killed at birth.
  for (const auto& [id, status] : std::exchange(unclaimed_, {})) ptrace(PTRACE_DETACH, id, nullptr, nullptr);
  std::vector<pid_t> gone;
  for (auto& [id, thread] : threads_) {
    thread.must_leave_now |= !is_patient;
    if (thread.is_leaving && thread.transfer.is_under_way() && !thread.must_leave_now) continue;
    if (ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr) != 0) {
      gone.push_back(id);
    } else if (!thread.is_leaving) {
      release(thread.pid, reason);
    }
  }
  for (const pid_t id : gone) forget(id);
}

void Tracer::resume(Thread& thread, int signal) {
  LoaderWatch* const watch = thread.watch.get();
  if (watch && !thread.is_leaving) {
    const Breakpoints wanted = thread.is_stepping ? Breakpoints{} : watch->breakpoints(thread);
    if (watch->obstacle()) {
      release(thread.pid, watch->obstacle());
    } else if (wanted == thread.armed || set_breakpoints(thread.id, thread.armed, wanted)) {
      thread.armed = wanted;
    } else if (errno != ESRCH) {
      release(thread.pid, obstacle::no_debug_registers());
    }
  }
  if (thread.must_leave_now && !thread.call) thread.transfer.end();
  if (thread.is_leaving) {
    set_breakpoints(thread.id, thread.armed, {});
    thread.armed = {};
    // A trap that is on its way would kill it.
    if (!thread.transfer.is_under_way() && !has_trap_pending(thread.id) &&
        ptrace(PTRACE_DETACH, thread.id, nullptr, long{signal}) == 0) {
      if (watch) watch->on_release(thread);
      return forget(thread.id);
    }
    if (thread.must_leave_now && thread.transfer.is_under_way())
      ptrace(PTRACE_INTERRUPT, thread.id, nullptr, nullptr);
  }
  ptrace(thread.is_stepping ? PTRACE_SINGLESTEP
         : watch            ? PTRACE_SYSCALL
                            : PTRACE_CONT,
         thread.id, nullptr, long{signal});
}

void Tracer::resume_those_held() {
  for (const pid_t id : std::exchange(held_, {})) {
    const auto held = threads_.find(id);
    if (held == threads_.end() || held->second.awaited == 0) continue;
    Thread& thread = held->second;
    const bool must_wait = std::ranges::any_of(threads_, [&](const auto& entry) {
      const Thread& other = entry.second;
      // One that stays for a transfer runs none of the program's code before it goes.
      return other.pid == thread.awaited && other.awaited == 0 &&
             (other.must_leave_now || !other.transfer.is_under_way());
    });
    if (must_wait) {
      held_.push_back(id);
    } else {
      thread.awaited = 0;
      resume(thread, thread.held_signal);
    }
  }
}

void Tracer::forget(pid_t id) {
  const auto entry = threads_.extract(id);
  if (!entry || entry.mapped().watch.use_count() != 1) return;
  const RecordedProcess& process = entry.mapped().watch->record();
  recorder_.add(process, sequels_.on_end(process.pid, process.has_failed));
}

RunRecord Tracer::finish() && {
  while (!threads_.empty()) forget(threads_.begin()->first);
  RunRecord record = std::move(recorder_).finish(sequels_);
  record.gone = std::move(keeper_).finish();
  return record;
}

}  // namespace ldwhy
