#include "os/subprocess.hpp"

#include <atomic>
#include <thread>

#include "os/native_paths.hpp"
#include "os/streams.hpp"
#include "os/this_process.hpp"
#include "os/timed_child.hpp"
#include "os/windows/plumbing.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr int kNotStarted = 127;

// As the C library of the child takes it apart again: backslashes are doubled only before a quote.
std::string argument_for_child(std::string_view word) {
  std::string quoted = "\"";
  size_t backslashes = 0;
  for (const char c : word) {
    if (c == '"') quoted.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    quoted += c;
  }
  return quoted.append(backslashes, '\\') + '"';
}

std::wstring block_of_variables(const Strings& settings) {
  Strings variables = own_environment({settings.rbegin(), settings.rend()});
  std::ranges::sort(variables);
  std::wstring block;
  for (const std::string& variable : variables) block += widened(variable) + L'\0';
  return block + L'\0';
}

// Never in the working folder, which may be the one under examination, and never a script for cmd, which
// would read the arguments by other rules.
std::string program_named(const std::string& word) {
  const std::string path = program_file_name(from_native_path(word));
  if (has_slash(path)) return path;
  return find_in_folders(folders_of_path(own_variable("PATH").value_or("")), path, disk::is_program);
}

struct Pipe {
  Descriptor reader, writer;

  Pipe() {
    HANDLE from = nullptr;
    HANDLE to = nullptr;
    if (!CreatePipe(&from, &to, nullptr, 0)) throw SystemError("cannot make a pipe", last_errno());
    reader.reset(descriptor_of(from));
    writer.reset(descriptor_of(to));
  }
};

// It ends, with all that it has started, when this object goes or ldwhy is killed.
class Child {
 public:
  Child(const Subprocess& subprocess, int output, int errors) {
    start_error = subprocess.only_writable_folder.empty() ? start(subprocess, output, errors) : ENOTSUP;
  }

  int id() const { return static_cast<int>(GetProcessId(handle_of(process_))); }
  bool ends_within(DWORD milliseconds) const {
    return WaitForSingleObject(handle_of(process_), milliseconds) == WAIT_OBJECT_0;
  }

  // Returns its exit code.
  DWORD finish() const {
    TerminateJobObject(handle_of(job_), 1);
    TerminateProcess(handle_of(process_), 1);
    ends_within(INFINITE);
    DWORD code = 0;
    GetExitCodeProcess(handle_of(process_), &code);
    return code;
  }

  int start_error = 0;

 private:
  int start(const Subprocess& subprocess, int output, int errors) {
    const std::wstring program = widened(to_native_path(program_named(subprocess.command[0])));
    if (program.empty()) return ENOENT;
    std::wstring line = L'"' + program + L'"';
    for (size_t i = 1; i < subprocess.command.size(); ++i)
      line += L' ' + widened(argument_for_child(subprocess.command[i]));
    std::wstring variables = block_of_variables(subprocess.variables);
    const std::wstring folder = widened(to_native_path(subprocess.directory));

    job_.reset(descriptor_of(CreateJobObjectW(nullptr, nullptr)));
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    SetInformationJobObject(handle_of(job_), JobObjectExtendedLimitInformation, &limits, sizeof limits);

    const Descriptor nothing(open_path("NUL", GENERIC_READ));
    for (const int stream : {int{nothing}, output, errors})
      SetHandleInformation(handle_of(stream), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = handle_of(nothing);
    startup.hStdOutput = handle_of(output);
    startup.hStdError = handle_of(errors);
    PROCESS_INFORMATION started{};
    if (!CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                        CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT, variables.data(),
                        folder.empty() ? nullptr : folder.c_str(), &startup, &started))
      return last_errno();
    process_.reset(descriptor_of(started.hProcess));
    const Descriptor thread(descriptor_of(started.hThread));
    AssignProcessToJobObject(handle_of(job_), started.hProcess);
    ResumeThread(started.hThread);
    return 0;
  }

  Descriptor job_, process_;
};

// Keeps Ctrl-C from ending ldwhy, which then has something to say.
class HeldInterrupt {
 public:
  HeldInterrupt() { SetConsoleCtrlHandler(note, TRUE); }
  HeldInterrupt(const HeldInterrupt&) = delete;
  HeldInterrupt& operator=(const HeldInterrupt&) = delete;
  ~HeldInterrupt() { SetConsoleCtrlHandler(note, FALSE); }

  static inline std::atomic<bool> came = false;

 private:
  static BOOL WINAPI note(DWORD event) { return came = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT; }
};

// By whole lines, so that no character is cut in two on its way to a console.
class PassedOutput {
 public:
  explicit PassedOutput(int pipe) : pipe_(pipe) {}

  // Never waits: a grandchild that has left the job may hold the pipe open. False if nothing was there.
  bool pass_some() {
    DWORD waiting = 0;
    if (!PeekNamedPipe(handle_of(pipe_), nullptr, 0, nullptr, &waiting, nullptr) || waiting == 0 ||
        !read_more(pipe_, unsent_))
      return false;
    pass(unsent_.size() > kMostKept ? unsent_.size() : unsent_.rfind('\n') + 1);
    return true;
  }

  // Returns the end of all that was printed.
  std::string finish() && {
    while (pass_some()) continue;
    pass(unsent_.size());
    return replace_all(kept_, "\r\n", "\n");
  }

 private:
  static constexpr size_t kMostKept = size_t{1} << 18;

  void pass(size_t length) {
    write_standard_error(unsent_.substr(0, length));
    kept_.append(unsent_, 0, length);
    unsent_.erase(0, length);
    if (kept_.size() > 2 * kMostKept) kept_.erase(0, kept_.size() - kMostKept);
  }

  int pipe_;
  std::string unsent_, kept_;
};

}  // namespace

SubprocessResult run_subprocess(const Subprocess& subprocess) {
  Pipe output, errors;
  const Child child(subprocess, output.writer, errors.writer);
  if (child.start_error != 0) return {.start_error = child.start_error, .status = kNotStarted};
  output.writer.reset();
  errors.writer.reset();
  SubprocessResult result;
  {
    const std::jthread listener([&] { result.err = read_to_end(errors.reader).or_empty(); });
    result.out = read_to_end(output.reader).or_empty();
  }
  child.ends_within(INFINITE);
  result.status = static_cast<int>(child.finish());
  return result;
}

TimedOutcome run_timed_child(const Subprocess& subprocess, double seconds) {
  constexpr DWORD kPause = 20;
  const HeldInterrupt interrupt;
  Pipe pipe;
  const Child child(subprocess, pipe.writer, pipe.writer);
  if (child.start_error != 0) return {.start_error = child.start_error};
  pipe.writer.reset();
  TimedOutcome outcome{.pid = child.id()};
  PassedOutput output(pipe.reader);
  const ULONGLONG start = GetTickCount64();
  while (!child.ends_within(output.pass_some() ? 0 : kPause) && !HeldInterrupt::came) {
    outcome.timed_out = seconds > 0 && static_cast<double>(GetTickCount64() - start) > seconds * 1000;
    if (outcome.timed_out) break;
  }
  outcome.interrupted = HeldInterrupt::came;
  outcome.exit_code = child.finish();
  outcome.output = std::move(output).finish();
  return outcome;
}

}  // namespace ldwhy
