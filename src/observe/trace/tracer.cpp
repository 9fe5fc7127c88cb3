#include "observe/trace/tracer.hpp"

#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "observe/trace/privileges.hpp"
#include "observe/trace/program_start.hpp"
#include "observe/trace/stops.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr int kCallsOverheard = 2000;
constexpr int kMostStaticCalls = 20'000;
constexpr size_t kMostOverheard = 1 << 20;
constexpr std::string_view kPrivileged = "tracing would take its setuid or other privileges away";
constexpr std::string_view kDebugged = "it is traced by a debugger of its own";

// A build starts the same few programs thousands of times.
std::string identity_of(const RecordedProcess& process) {
  std::string identity = format("{}\n{}\n{} {} {} {} {}", process.program, process.last_error,
                                process.inherited, process.has_failed, static_cast<int>(process.start),
                                process.was_ended_by_loader, process.has_other_root);
  bool depends_on_folder = !is_absolute(process.program) || !process.variables.empty();
  for (const auto& [name, value] : process.variables) identity += format("\n{}={}", name, value);
  for (const RecordedOpening& one : process.openings) {
    identity += format("\n{} {} {}", one.opening.name, static_cast<int>(one.progress), one.opening.lazy);
    depends_on_folder |= !is_absolute(one.opening.name);
  }
  return depends_on_folder ? identity + '\n' + process.folder : identity;
}

bool is_closed(pid_t thread) {
  const auto registers = read_registers(thread);
  return registers && ProcessView(thread).bytes(registers->stack, 1).empty() && errno == EPERM;
}

bool is_at(pid_t thread, const Breakpoints& breakpoints) {
  const auto registers = read_registers(thread);
  return registers && has(breakpoints, registers->instruction);
}

}  // namespace

void Tracer::attach(pid_t child, const std::string& program) {
  // Were ldwhy killed, its breakpoints would end a program at some later time, in the midst of anything.
  constexpr long kOptions = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                            PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT | PTRACE_O_TRACESYSGOOD |
                            PTRACE_O_EXITKILL;
  child_ = child;
  const ProcessView process(child);
  births_[child] = process.life().birth;
  if (!ProcessView::is_available()) {
    trace_.unwatched.push_back({child, program, "/proc does not show it"});
  } else if (tracing_withholds_privileges(process, program)) {
    trace_.unwatched.push_back({child, program, std::string(kPrivileged)});
  } else if (ptrace(PTRACE_SEIZE, child, nullptr, kOptions) != 0) {
    trace_.unwatched.push_back({child, program, format("ptrace is refused here ({})", std::strerror(errno))});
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
  if (thread.write.is_being_finished() && (signal != kSystemCallStop || !system_call_entered(thread.id)))
    thread.write.end(signal == kSystemCallStop);
  switch (event_of(status)) {
    case PTRACE_EVENT_FORK:
    case PTRACE_EVENT_VFORK:
    case PTRACE_EVENT_CLONE: on_birth(thread); break;
    case PTRACE_EVENT_EXIT:
      if (thread.watch && thread.watch->obstacle().empty())
        thread.watch->on_exit(thread, static_cast<int>(event_message(thread.id)));
      note_refused_program(thread);
      ptrace(PTRACE_DETACH, thread.id, nullptr, nullptr);
      return forget(thread.id);
    case PTRACE_EVENT_STOP:
      thread.is_stepping = was_stepping;  // The step's trap may be yet to come.
      if (signal == SIGTRAP) {
        if (thread.watch) thread.wait.on_woken(thread.pid, thread.id, thread.watch->view(thread.id));
      } else if (!thread.is_leaving) {
        ptrace(PTRACE_LISTEN, thread.id, nullptr, nullptr);  // It stays stopped until SIGCONT.
        return;
      }
      break;
    default:
      if (signal == kSystemCallStop) {
        on_system_call(thread);
      } else if (signal == SIGTRAP && signal_of(thread.id).si_code == TRAP_HWBKPT) {
        on_breakpoint(thread, 0);
      } else if (signal == SIGTRAP && was_stepping) {
        thread.stepping_from = 0;
        kept_signal = thread.trap->restore(thread.watch->view(thread.id), true,
                                           signal_of(thread.id).si_code <= 0 ? SIGTRAP : 0);
      } else if (signal == SIGTRAP && thread.trap && thread.trap->is_blocked() &&
                 is_at(thread.id, thread.armed)) {
        kept_signal =
            on_breakpoint(thread, SIGTRAP);  // One that was pending has taken the breakpoint's place.
      } else {
        on_signal(thread, signal);
        return resume(thread, signal);
      }
  }
  if (thread.awaited == 0) return resume(thread, kept_signal);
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
    sequels_.on_fork(parent.pid, id);
  }
  thread.trap = parent.trap->for_child(id, thread.pid == id);
  if (const auto first = unclaimed_.extract(id)) on_stop(thread, first.mapped());
}

void Tracer::on_exec(pid_t pid) {
  // Whichever thread called it now has the number of the process.
  const auto caller = threads_.find(static_cast<pid_t>(event_message(pid)));
  const bool is_leaving = caller != threads_.end() && caller->second.is_leaving;
  sequels_.before_exec(pid);
  if (caller != threads_.end()) {
    if (caller->second.watch) caller->second.watch->on_release(caller->second);
    forget(caller->first);
  }
  forget(pid);
  Thread& thread = threads_[pid] = {{pid}, pid, std::make_shared<LoaderWatch>(pid, files_)};
  thread.is_leaving = is_leaving;
  thread.trap.emplace(pid);
  sequels_.after_exec(pid);
  const ProcessView process(pid);
  if (tracing_withholds_privileges(process, process.path_of("exe"))) {
    const bool regains_them = thread.watch->has_native_system_calls() && repeat_exec(pid);
    release(pid, regains_them ? kPrivileged : "it was seen too late, and ran without its privileges");
  }
  resume(thread);
}

int Tracer::on_breakpoint(Thread& thread, int signal) {
  const ProcessView process = thread.watch->view(thread.id);
  signal = thread.trap->restore(process, thread.has_calls_followed, signal);
  const auto registers = read_registers(thread.id);
  if (!registers || thread.is_leaving) return signal;
  const auto [first, second] = registers->arguments;
  const bool is_repeat = registers->instruction == thread.stepping_from;
  switch (is_repeat ? LoaderWatch::Event::None : thread.watch->on_breakpoint(thread, *registers)) {
    case LoaderWatch::Event::None: break;
    case LoaderWatch::Event::Refusal:
      thread.calls_to_overhear = overhears_ ? kCallsOverheard : 0;
      sequels_.on_refusal(thread.pid);
      break;
    case LoaderWatch::Event::Sigaction: thread.trap->on_sigaction(process, first, second); break;
    case LoaderWatch::Event::Exec: before_exec(thread, ProcessView(thread.id).text(first)); break;
    case LoaderWatch::Event::Ptrace: before_ptrace(thread, first, second); break;
    case LoaderWatch::Event::Exit: thread.has_called_exit = true; break;
    case LoaderWatch::Event::OtherNamespace:
      note_unwatched(thread, "what it opens with dlmopen is not followed");
  }
  thread.is_stepping =
      must_step_past_breakpoints() && has(thread.watch->breakpoints(thread), registers->instruction);
  thread.stepping_from = thread.is_stepping ? registers->instruction : 0;
  return signal;
}

void Tracer::on_system_call(Thread& thread) {
  std::optional<SystemCall> call = system_call_entered(thread.id);
  const ProcessView process = thread.watch->view(thread.id);
  if (!call) {
    thread.trap->read_mask();
    thread.wait.on_call_ended(thread.pid, thread.id, process);
    // Before a breakpoint takes a handler away that could not be put back.
    if (thread.trap->has_handler() && is_closed(thread.id)) release(thread.pid, kClosed);
    return;
  }
  if (thread.is_leaving) return;
  if (!thread.watch->has_native_system_calls()) call->number = native_call_number(call->number);
  const uint64_t first = call->arguments[0];
  thread.calls_to_follow = std::max(thread.calls_to_follow - 1, 0);
  thread.trap->on_call_entered();
  thread.wait.on_call_entered(*call);
  if (call->number == SYS_rt_sigaction && first == SIGTRAP) {
    if (is_closed(thread.id)) return release(thread.pid, kClosed);
    thread.trap->on_sigaction(process, first, call->arguments[1]);
  }
  if (thread.calls_to_overhear > 0) {
    --thread.calls_to_overhear;
    trace_.overheard += text_printed_by(*call, process);
    if (trace_.overheard.size() > 2 * kMostOverheard) trace_.overheard.erase(0, kMostOverheard);
  }
  if (!thread.watch->makes_own_system_calls()) return;
  if (call->number == SYS_execve) {
    before_exec(thread, process.text(first));
  } else if (call->number == SYS_ptrace) {
    before_ptrace(thread, first, call->arguments[1]);
  } else if (call->number == SYS_clone && (first & CLONE_UNTRACED) != 0) {
    // That is LeakSanitizer's tracer. It mostly comes when the program is over, and then nothing is missed.
    release(thread.pid, thread.has_called_exit ? "" : kDebugged);
    thread.awaited = thread.pid;
  } else if (thread.watch->record().is_static &&
             (reaches_for_library(*call, process) || ++thread.static_calls > kMostStaticCalls)) {
    // A short one, such as the ldconfig that ctypes runs, is followed to its end. A busy one would be slowed
    // too much.
    release(thread.pid, "it is a static program");
  }
}

void Tracer::on_signal(Thread& thread, int signal) {
  const siginfo_t details = signal_of(thread.id);
  if (details.si_code == SI_USER && details.si_pid != getpid() && thread.pid == child_)
    deliveries_.emplace(signal, details.si_pid);
  if (!thread.watch) return;
  if (!thread.is_leaving) thread.watch->on_signal(thread);
  thread.trap->on_signal(signal);
  if (can_read_system_calls(thread.id)) thread.write.finish(thread.id, signal);
  if (!has(std::array{SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU}, signal))
    thread.wait.on_woken(thread.pid, thread.id, thread.watch->view(thread.id));
}

void Tracer::before_exec(Thread& thread, const std::string& path) {
  const ProcessView process(thread.id);
  const std::string file = process.reach(path);
  if (thread.attempted_program != path) note_refused_program(thread);
  if (path.empty()) return release(thread.pid, kClosed);
  if (access(file.c_str(), X_OK) != 0) return;
  if (tracing_withholds_privileges(process, file)) return release(thread.pid, kPrivileged, path);
  thread.attempted_program = path;
}

void Tracer::before_ptrace(Thread& thread, uint64_t request, uint64_t target) {
  const auto kind = static_cast<uint32_t>(request);
  if (kind == PTRACE_TRACEME) release(thread.pid, kDebugged);
  if (kind != PTRACE_ATTACH && kind != PTRACE_SEIZE) return;
  const std::string numbering = ProcessView(thread.id).link("ns/pid");
  const auto found = std::ranges::find_if(threads_, [&](const auto& entry) {
    const std::vector<uint64_t> numbers = ProcessView(entry.first).status("NSpid");
    const uint64_t own_number = numbers.empty() ? static_cast<uint64_t>(entry.first) : numbers.back();
    return own_number == static_cast<uint32_t>(target) &&
           ProcessView(entry.first).link("ns/pid") == numbering;
  });
  if (found == threads_.end()) return;
  thread.awaited = found->second.pid;
  release(thread.awaited, kDebugged);
}

void Tracer::note_refused_program(Thread& thread) {
  if (thread.attempted_program.empty()) return;
  RecordedProcess process = describe_setting(thread.id);
  process.pid = thread.pid;
  process.program = std::exchange(thread.attempted_program, "");
  process.start = Progress::Undone;
  keep(std::move(process));
}

void Tracer::note_unwatched(const Thread& thread, std::string_view reason, std::string program) {
  if (program.empty() && thread.watch) program = thread.watch->record().program;
  const bool is_known = std::ranges::any_of(trace_.unwatched, [&](const Unwatched& known) {
    return known.program == program && known.reason == reason &&
           (known.pid == child_ || thread.pid != child_);
  });
  if (!is_known) trace_.unwatched.push_back({thread.pid, std::move(program), std::string(reason)});
}

void Tracer::release(pid_t pid, std::string_view reason, const std::string& program) {
  for (auto& [id, thread] : threads_) {
    if (thread.pid != pid || std::exchange(thread.is_leaving, true)) continue;
    if (!reason.empty()) note_unwatched(thread, reason, program);
    ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
  }
}

std::chrono::milliseconds Tracer::keep_time() {
  using Clock = WaitKeeper::Clock;
  constexpr Clock::duration kBetweenLooks = std::chrono::milliseconds(20);
  constexpr int kRestPerWork = 50;
  const auto now = Clock::now();
  const bool is_time_to_look = now >= next_look_;
  auto next = now + std::chrono::hours(1);
  bool has_unfollowed = false;
  for (auto& [id, thread] : threads_) {
    next = std::min(next, thread.wait.keep_deadline(id).value_or(next));
    if (thread.has_calls_followed) continue;
    has_unfollowed = true;
    if (is_time_to_look && !thread.wait.is_in_call()) thread.wait.look_at(ProcessView(id));
  }
  if (is_time_to_look) next_look_ = now + std::max(kBetweenLooks, (Clock::now() - now) * kRestPerWork);
  if (has_unfollowed) next = std::min(next, next_look_);
  return std::chrono::ceil<std::chrono::milliseconds>(next - now);
}

bool Tracer::has_traced(pid_t pid) const {
  const auto found = births_.find(pid);
  return found != births_.end() && found->second == ProcessView(pid).life().birth;
}

void Tracer::release_all(std::string_view reason) {
  // Those whose parents were killed as they forked, and those that were killed at birth.
  for (const auto& [id, status] : std::exchange(unclaimed_, {})) ptrace(PTRACE_DETACH, id, nullptr, nullptr);
  std::vector<pid_t> gone;
  for (const auto& [id, thread] : threads_) {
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
  const bool can_see_calls = watch && can_read_system_calls(thread.id);
  if (watch && !thread.is_leaving) {
    const Breakpoints wanted = thread.is_stepping ? Breakpoints{} : watch->breakpoints(thread);
    if (!watch->obstacle().empty()) {
      release(thread.pid, watch->obstacle());
    } else if (watch->makes_own_system_calls() && !(can_see_calls && watch->has_native_system_calls())) {
      release(thread.pid, "it makes system calls of its own, which cannot be followed here");
    } else if (wanted == thread.armed || set_breakpoints(thread.id, thread.armed, wanted)) {
      thread.armed = wanted;
    } else if (errno != ESRCH) {
      release(thread.pid, "this machine offers no debug registers");
    }
  }
  if (thread.is_leaving && thread.write.is_being_finished()) {
    // It must not go with registers that are not its own.
    ptrace(PTRACE_INTERRUPT, thread.id, nullptr, nullptr);
    ptrace(PTRACE_SYSCALL, thread.id, nullptr, long{signal});
    return;
  }
  if (thread.is_leaving) {
    set_breakpoints(thread.id, thread.armed, {});
    thread.armed = {};
    // A trap that is on its way would kill it.
    if (!has_trap_pending(thread.id) && ptrace(PTRACE_DETACH, thread.id, nullptr, long{signal}) == 0) {
      if (watch) watch->on_release(thread);
      return forget(thread.id);
    }
    ptrace(PTRACE_CONT, thread.id, nullptr, long{signal});
    return;
  }
  thread.has_calls_followed =
      can_see_calls &&
      (watch->follows_calls_of(thread) || thread.calls_to_overhear > 0 ||
       thread.trap->needs_calls_followed() || thread.wait.is_in_call() || thread.write.is_being_finished());
  ptrace(thread.is_stepping          ? PTRACE_SINGLESTEP
         : thread.has_calls_followed ? PTRACE_SYSCALL
                                     : PTRACE_CONT,
         thread.id, nullptr, long{signal});
}

void Tracer::resume_those_held() {
  for (const pid_t id : std::exchange(held_, {})) {
    const auto held = threads_.find(id);
    if (held == threads_.end() || held->second.awaited == 0) continue;
    Thread& thread = held->second;
    const bool must_wait = std::ranges::any_of(threads_, [&](const auto& entry) {
      return entry.second.pid == thread.awaited && entry.second.awaited == 0;
    });
    if (must_wait) {
      held_.push_back(id);
    } else {
      thread.awaited = 0;
      resume(thread);
    }
  }
}

void Tracer::forget(pid_t id) {
  const auto entry = threads_.extract(id);
  if (!entry || entry.mapped().watch.use_count() != 1) return;
  const RecordedProcess& process = entry.mapped().watch->record();
  keep(process, sequels_.on_end(process.pid, process.has_failed));
}

void Tracer::keep(RecordedProcess process, const Sequels::Ending& ending) {
  // A start that was cut off or left unwatched says nothing.
  if (process.start == Progress::Loading) return;
  const auto [known, is_new] = identities_.try_emplace(identity_of(process), endings_.size());
  if (is_new || process.pid == child_) {
    trace_.processes.push_back(std::move(process));
    endings_.push_back(ending);
  } else {
    endings_[known->second] = ending;
  }
}

RunRecord Tracer::finish() && {
  while (!threads_.empty()) forget(threads_.begin()->first);
  for (size_t i = 0; i < endings_.size(); ++i)
    trace_.processes[i].was_got_over = sequels_.was_got_over(endings_[i]);
  return std::move(trace_);
}

}  // namespace ldwhy
