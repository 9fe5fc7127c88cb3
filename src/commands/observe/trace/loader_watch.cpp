#include "commands/observe/trace/loader_watch.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "findings/facts/runs.hpp"
#include "knowledge/bundlers.hpp"
#include "knowledge/qt.hpp"
#include "os/disk.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostObjects = 1 << 16;
constexpr int kStatusOfLoader = 127;

// By the name under which it was started, since a Python finds its environment by that.
std::string name_of_program(const ProcessView& process) {
  const auto names_it = [&](const std::string& name) {
    return !name.starts_with("/proc/") && !name.starts_with("/dev/fd/") &&
           disk::is_same_file(process.reach(name), process.path_of("exe"));
  };
  std::string name = process.text(process.auxiliary_value(AT_EXECFN));
  // That of a script, whose interpreter comes first among the arguments.
  if (!names_it(name)) name = split(process.contents("cmdline"), {"\0", 1})[0];
  if (!names_it(name)) return process.link("exe");
  return has_slash(name) ? name : "./" + name;
}

// For `ld.so [OPTION...] PROGRAM`. Returns false if the loader is only asked a question, as by ldd.
bool adopt_loader_arguments(const Strings& arguments, RecordedProcess& process) {
  constexpr std::array kWithValue{
      "--library-path",         "--preload",          "--audit", "--argv0", "--inhibit-rpath",
      "--glibc-hwcaps-prepend", "--glibc-hwcaps-mask"};
  if (arguments.empty() || base_name(arguments[0]) == "ldd") return false;
  for (size_t i = 1; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (!word.starts_with("--")) {
      process.program = word;
      return true;
    }
    if (word == "--" || word == "--inhibit-cache") continue;
    if (!has(kWithValue, word) || ++i == arguments.size()) return false;
    if (word == "--library-path") process.variables["LD_LIBRARY_PATH"] = arguments[i];
    if (word == "--preload") process.variables["LD_PRELOAD"] += ' ' + arguments[i];
  }
  return false;
}

// From the arguments of _dl_signal_exception: an errno, and the names of the object and the fault.
std::string error_at(const ProcessView& process, const Registers& registers) {
  const std::vector<uint64_t> texts = process.words(registers.arguments[1], 2);
  if (texts.size() < 2) return "";
  const auto number = static_cast<int>(registers.arguments[0]);
  const std::string object = process.text(texts[0]);
  return format("{}{}{}{}{}", object, object.empty() ? "" : ": ", process.text(texts[1]), number ? ": " : "",
                number ? std::strerror(number) : "");
}

// The arguments of the loader's last message are still on the stack when it exits.
std::string undefined_symbol_on_stack(const ProcessView& process, uint64_t stack) {
  constexpr size_t kWordsSearched = 256;
  for (const uint64_t word : process.words(stack, kWordsSearched)) {
    if (const std::string text = process.text(word); text.starts_with("undefined symbol: ")) return text;
  }
  return "";
}

bool is_crash(int status) {
  return WIFSIGNALED(status) && has(std::array{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}, WTERMSIG(status));
}

}  // namespace

RecordedProcess describe_setting(pid_t pid) {
  const ProcessView view(pid);
  RecordedProcess process{.pid = pid, .folder = view.link("cwd"), .has_other_root = view.has_other_root()};
  const std::string environment = view.contents("environ");
  for (const std::string_view entry : tokens(environment, {"\0", 1})) {
    const size_t equals = entry.find('=');
    const std::string_view name = entry.substr(0, equals);
    if (equals != std::string_view::npos && (name.starts_with("LD_") || name == "GLIBC_TUNABLES" ||
                                             has(kQtPathVariables, name) || bundler_that_sets(name)))
      process.variables[std::string(name)] = entry.substr(equals + 1);
  }
  return process;
}

LoaderWatch::LoaderWatch(pid_t pid, CodeFiles& files) : files_(&files), record_(describe_setting(pid)) {
  const CodeFile* program = files.at(view(pid).path_of("exe"));
  if (!program) {
    record_.program = trim(view(pid).contents("comm"));
    obstacle_ = obstacle::unreadable(false);
    return;
  }
  wide_ = program->wide;
  const ProcessView process = view(pid);
  record_.program = name_of_program(process);
  const uint64_t entry = process.auxiliary_value(AT_ENTRY);
  loader_base_ = program->has_interpreter ? process.auxiliary_value(AT_BASE) : entry - program->entry;
  loader_ = program->has_interpreter ? files.mapped_at(process, loader_base_) : program;
  at_.entry = program->has_interpreter ? entry : 0;
  at_.activity = loader_ ? loader_->address_of("_dl_debug_state", loader_base_) : 0;
  if (!can_watch_machine(program->machine, wide_)) {
    obstacle_ = obstacle::other_processor();
  } else if (program->looks_for_debugger) {
    obstacle_ = obstacle::looks_for_debugger();
  } else if (program->emulates_programs) {
    obstacle_ = obstacle::emulator();
  } else if (at_.activity == 0 && program->has_interpreter) {
    obstacle_ = obstacle::unknown_runtime(true);
  } else if (at_.activity == 0) {
    record_.is_static = true;
    record_.start = Progress::Done;
  } else {
    is_only_asked_ = record_.variables.contains("LD_TRACE_LOADED_OBJECTS") ||
                     (!program->has_interpreter && !adopt_loader_arguments(process.arguments(), record_));
  }
}

void LoaderWatch::follow(const RecordedProcess& earlier) {
  const std::string_view path = record_.variable("LD_LIBRARY_PATH");
  if (path.empty() || path != earlier.variable("LD_LIBRARY_PATH")) return;
  record_.library_path_from = earlier.library_path_from.empty() ? earlier.program : earlier.library_path_from;
}

LoaderWatch LoaderWatch::forked(pid_t child) const {
  LoaderWatch watch = *this;
  watch.is_fork_ = true;
  RecordedProcess& record = watch.record_;
  record.pid = child;
  record.inherited = record.openings.size();
  record.start = Progress::Done;
  for (RecordedOpening& opening : record.openings) {
    if (opening.progress == Progress::Loading) opening.progress = Progress::Done;
  }
  return watch;
}

Breakpoints LoaderWatch::breakpoints(const WatchedThread& thread) const {
  if (record_.start == Progress::Loading) return {at_.activity};
  if (!thread.pending.empty()) return {thread.pending.back().return_address, at_.dlopen, at_.error, at_.exit};
  const bool is_starting = record_.start == Progress::Initialising && thread.id == record_.pid;
  return {at_.activity, at_.dlopen, is_starting ? at_.entry : 0, at_.exit};
}

LoaderWatch::Event LoaderWatch::on_breakpoint(WatchedThread& thread, const Registers& registers) {
  const ProcessView process = view(thread.id);
  const uint64_t here = registers.instruction;
  if (here == at_.exit) return Event::Exit;
  if (here == at_.activity) return on_loader_activity(process);
  if (here == at_.entry) {
    record_.start = Progress::Done;
  } else if (here == at_.dlopen) {
    begin_opening(thread, registers);
  } else if (!thread.pending.empty() && here == at_.error) {
    record_.openings[thread.pending.back().index].error = error_at(process, registers);
  } else if (!thread.pending.empty() && registers.stack >= thread.pending.back().stack) {
    return end_opening(thread, registers.result);
  }
  return Event::None;
}

uint64_t LoaderWatch::debug_record(const ProcessView& process) const {
  const uint64_t of_glibc = loader_->address_of("_r_debug", loader_base_);
  return of_glibc ? of_glibc : process.word(loader_->address_of("_dl_debug_addr", loader_base_));
}

void LoaderWatch::read_objects(const ProcessView& process) {
  std::vector<Object> objects;
  std::vector<uint64_t> fields = process.words(debug_record(process), 2);
  for (uint64_t next = fields.size() < 2 ? 0 : fields[1]; next != 0; next = fields[3]) {
    fields = process.words(next, 4);
    if (fields.size() < 4 || objects.size() == kMostObjects) return;  // Another thread is changing the list.
    objects.push_back({next, fields[0], fields[1], fields[2]});
  }
  objects_ = std::move(objects);
  std::vector<uint64_t> handles;
  for (const Object& object : objects_) handles.push_back(object.handle);
  std::ranges::sort(handles);
  std::erase_if(openings_by_handle_, [&](const auto& entry) {
    if (std::ranges::binary_search(handles, entry.first)) return false;
    record_.openings[entry.second].closed_at = record_.openings.size();
    return true;
  });
}

// The position in objects_ of the one that this code belongs to.
size_t LoaderWatch::object_at(uint64_t address) const {
  const auto distance = [&](const Object& object) { return address - object.base; };  // Huge if it is above.
  return static_cast<size_t>(std::ranges::min_element(objects_, {}, distance) - objects_.begin());
}

void LoaderWatch::find_functions(const ProcessView& process) {
  const auto take_from = [&](const CodeFile& file, uint64_t base) {
    for (const auto& [name, address] :
         {std::pair{"dlopen", &at_.dlopen}, {"_dl_signal_exception", &at_.error}, {"exit", &at_.exit}}) {
      if (file.exports.contains(name)) *address = file.address_of(name, base);
    }
  };
  take_from(*loader_, loader_base_);  // musl's is its C library too.
  for (const Object& object : objects_) {
    const std::string path = process.text(object.name);
    const std::string_view stem = base_name(path).substr(0, base_name(path).find_first_of(".-"));
    if (stem != "libc" && stem != "libdl") continue;
    if (const CodeFile* file = files_->mapped_at(process, object.dynamic)) take_from(*file, object.base);
  }
}

void LoaderWatch::finish_start(const ProcessView& process) {
  record_.start = at_.entry ? Progress::Initialising : Progress::Done;
  read_objects(process);
  find_functions(process);
  if (at_.exit == 0) obstacle_ = obstacle::unknown_runtime(false);
}

// The loader calls _dl_debug_state for debuggers. Outside dlopen, that shows the end of the start,
// unloadings, and what the C library opens for itself, such as the modules for user names and character sets.
LoaderWatch::Event LoaderWatch::on_loader_activity(const ProcessView& process) {
  const std::vector<uint64_t> fields = process.words(debug_record(process), 4);
  const uint32_t before = std::exchange(activity_, fields.size() < 4 ? 0 : static_cast<uint32_t>(fields[3]));
  if (record_.start == Progress::Loading) {
    // glibc loads auditors first, with nothing added to the main list.
    const bool is_musl = !loader_->exports.contains("_r_debug");
    if (activity_ == r_debug::RT_CONSISTENT && (is_musl || before == r_debug::RT_ADD)) finish_start(process);
    return Event::None;
  }
  if (activity_ == before) {
    if (before != r_debug::RT_CONSISTENT) return Event::None;
    // It also calls once where the C library opens a file that is loaded already, as backtrace does libgcc_s.
    // From 2.35 on, which brought that symbol, a second namespace raises r_version.
    const bool has_another = loader_->exports.contains("__rseq_offset")
                                 ? !fields.empty() && static_cast<uint32_t>(fields[0]) > 1
                                 : ++idle_calls_ > 1;
    return has_another ? Event::OtherNamespace : Event::None;
  }
  const std::optional<size_t> last_own = std::exchange(last_own_opening_, std::nullopt);
  if (activity_ == r_debug::RT_ADD) return Event::None;
  const size_t known = objects_.size();
  read_objects(process);
  if (before == r_debug::RT_ADD && known < objects_.size()) {
    const bool is_refused = activity_ == r_debug::RT_DELETE;
    last_own_opening_ = record_.openings.size();
    openings_by_handle_.emplace(objects_[known].handle, record_.openings.size());
    record_.openings.push_back({.opening = {.name = process.text(objects_[known].name), .lazy = true},
                                .progress = is_refused ? Progress::Refused : Progress::Done,
                                .existed = true});
    if (at_.dlopen == 0) find_functions(process);
    return is_refused ? Event::Refusal : Event::None;
  }
  // A failure to bind comes after the list is said to be whole.
  if (activity_ == r_debug::RT_DELETE) last_own_opening_ = last_own;
  if (before == r_debug::RT_DELETE && last_own) {
    RecordedOpening& own = record_.openings[*last_own];
    if (own.progress == Progress::Done && own.closed_at <= record_.openings.size())
      own.progress = Progress::Undone;
  }
  return Event::None;
}

void LoaderWatch::begin_opening(WatchedThread& thread, const Registers& registers) {
  const ProcessView process = view(thread.id);
  std::string name = registers.arguments[0] ? process.text(registers.arguments[0]) : "";
  if (name.empty()) return;
  read_objects(process);
  const bool is_path = has_slash(name) && !contains(name, "$");
  const bool existed = is_path && access(process.reach(name).c_str(), F_OK) == 0;
  if (is_path && !is_absolute(name)) {
    if (const std::string folder = process.link("cwd"); folder != record_.folder)
      name = join_path(folder, name.starts_with("./") ? name.substr(2) : name);
  } else if (existed && (name.starts_with("/proc/self/fd/") || name.starts_with("/dev/fd/"))) {
    name = process.link("fd/" + std::string(base_name(name)));
  }
  const uint64_t flags = registers.arguments[1];
  const size_t caller = object_at(registers.return_address);
  thread.pending.push_back(
      {record_.openings.size(), registers.return_address, registers.stack, objects_.size()});
  record_.openings.push_back({.opening = {.name = std::move(name),
                                          .global = (flags & RTLD_GLOBAL) != 0,
                                          .lazy = (flags & RTLD_NOW) == 0,
                                          .deep_binding = (flags & RTLD_DEEPBIND) != 0,
                                          .caller = caller == 0 ? "" : process.text(objects_[caller].name)},
                              .progress = (flags & RTLD_NOLOAD) != 0 ? Progress::Absent : Progress::Loading,
                              .existed = existed});
  last_own_opening_.reset();
}

LoaderWatch::Event LoaderWatch::end_opening(WatchedThread& thread, uint64_t handle) {
  const ProcessView process = view(thread.id);
  const size_t index = thread.pending.back().index;
  thread.pending.pop_back();
  record_.initialising.clear();
  read_objects(process);
  RecordedOpening& opening = record_.openings[index];
  if (handle != 0) {
    opening.progress = Progress::Done;
    openings_by_handle_.emplace(handle, index);
    return Event::None;
  }
  if (opening.progress == Progress::Absent) return Event::None;
  opening.progress = Progress::Refused;
  record_.has_other_root |= process.has_other_root();
  return Event::Refusal;
}

void LoaderWatch::on_signal(const WatchedThread& thread) {
  if (thread.pending.empty() && record_.start != Progress::Initialising) return;
  const ProcessView process = view(thread.id);
  const auto registers = read_registers(thread.id);
  read_objects(process);
  if (!registers || objects_.empty()) return;
  const size_t place = object_at(registers->instruction);
  const bool is_new = thread.pending.empty()
                          ? place != 0 && place != object_at(at_.exit) && place != object_at(at_.activity)
                          : place >= thread.pending.back().earlier_objects;
  record_.initialising = is_new ? process.text(objects_[place].name) : "";
}

void LoaderWatch::on_exit(const WatchedThread& thread, int status) {
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
  record_.has_crashed |= is_crash(status);
  record_.has_failed |= code != 0 || record_.has_crashed;
  if (record_.start == Progress::Loading && !is_only_asked_ && record_.has_failed)
    record_.start = Progress::Refused;
  // musl binds nothing lazily, and its loader holds the exit of every program.
  if (code != kStatusOfLoader || is_only_asked_ || record_.is_static ||
      !loader_->exports.contains("_r_debug"))
    return;
  const ProcessView process = view(thread.id);
  const auto registers = read_registers(thread.id);
  if (!registers || files_->mapped_at(process, registers->instruction) != loader_) return;
  record_.was_ended_by_loader = true;
  record_.last_error = undefined_symbol_on_stack(process, registers->stack);
}

void LoaderWatch::on_release(WatchedThread& thread) {
  if (record_.start == Progress::Initialising) record_.start = Progress::Done;
  for (const PendingOpening& pending : std::exchange(thread.pending, {})) {
    Progress& progress = record_.openings[pending.index].progress;
    if (progress == Progress::Loading) progress = Progress::Undone;
  }
}

}  // namespace ldwhy
