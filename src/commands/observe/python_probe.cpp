#include "commands/observe/recording.hpp"
#include "os/open_file.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// It imports nothing that loads a library, which would change what it watches. A record is four fields, each
// ended by a NUL, and is written at once, since the process may die at any moment. What cannot be written, as
// for want of a descriptor, waits for the next.
constexpr std::string_view kProbe = R"(
import os, sys
def watch(journal, modules):
    pid, seen, unsent = os.getpid(), [], bytearray()
    getpid, readlink, open_file, write, close = os.getpid, os.readlink, os.open, os.write, os.close
    def record(*fields):
        if getpid() != pid:
            return
        unsent.extend(b"".join(str(field).replace("\0", "").encode("utf-8", "surrogateescape") + b"\0"
                               for field in (fields + ("",) * 3)[:4]))
        try:
            if not readlink(journal).startswith("/memfd:ldwhy-journal"):
                return  # In a container, that number is another process's.
            file = open_file(journal, os.O_WRONLY | os.O_APPEND)
            try:
                while unsent:
                    del unsent[:write(file, bytes(unsent))]
            finally:
                close(file)
        except OSError:
            pass
    def audit(event, args):
        if event == "import" and args[1]:
            seen.append(args[:2])
            record("open", args[1], sys.getdlopenflags())
        elif event == "ctypes.dlopen" and args[0]:
            mode = sys._getframe(1).f_locals.get("mode", 0)
            record("open", os.fsdecode(args[0]), (mode if isinstance(mode, int) else 0) | os.RTLD_NOW)
    class LastFinder:
        @staticmethod
        def find_spec(name, path=None, target=None):
            start = name.rpartition(".")[2] + "."
            for folder in list(path or sys.path):
                try:
                    files = os.listdir(folder or ".")
                except (OSError, TypeError, ValueError):
                    continue
                seen.extend((name, os.path.join(os.path.abspath(folder), file))
                            for file in files if file.startswith(start) and file.endswith(".so"))
    record("python", sys.executable)
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(audit)
    sys.meta_path.append(LastFinder)
    failed = False
    for module in modules:
        record("begin", module)
        try:
            __import__(module)
        except BaseException as error:
            failed = True
            record("failed", module, type(error).__name__, error)
            frame = error.__traceback__.tb_next
            while frame:
                record("frame", frame.tb_frame.f_code.co_filename)
                frame = frame.tb_next
            sys.excepthook(type(error), error.with_traceback(error.__traceback__.tb_next), error.__traceback__)
            for _ in range(20):
                error = error and (error.__cause__ or error.__context__)
                if error:
                    record("because", error)
        record("end")
    for name, path in seen:
        if name not in sys.modules:
            record("unused", name, path)
    record("whole")
    return failed
arguments, sys.argv[1:] = sys.argv[1:], []
sys.exit(watch(arguments[0], arguments[1:]))
)";

constexpr size_t kFields = 4;
constexpr uint64_t kBindsNow = 2, kIsGlobal = 0x100;  // RTLD_NOW and RTLD_GLOBAL.

ImportJournal read_journal(std::string_view bytes) {
  ImportJournal journal;
  const std::vector<std::string_view> fields = split(bytes, {"\0", 1});
  for (size_t i = 0; i + kFields < fields.size(); i += kFields) {
    const std::string_view kind = fields[i];
    const std::string first(fields[i + 1]);
    const std::string second(fields[i + 2]);
    if (kind == "python") {
      journal.interpreter = first;
    } else if (kind == "open") {
      const uint64_t flags = parse_number(second).value_or(kBindsNow);
      journal.openings.push_back(
          {.name = first, .global = (flags & kIsGlobal) != 0, .lazy = (flags & kBindsNow) == 0});
    } else if (kind == "begin" || kind == "end") {
      journal.unfinished = first;
      if (kind == "begin") journal.modules.push_back(first);
    } else if (kind == "failed") {
      journal.failures.push_back({first, second, std::string(fields[i + 3])});
    } else if (kind == "because" && !journal.failures.empty()) {
      journal.failures.back().chain += first + '\n';
    } else if (kind == "frame" && !journal.failures.empty()) {
      journal.failures.back().frames.push_back(first);
    } else if (kind == "whole") {
      journal.is_whole = true;
    } else if (kind == "unused") {
      journal.unused.push_back({first, second});
    }
  }
  return journal;
}

}  // namespace

Recording record_import(ChildRequest request, const Strings& modules) {
  // In memory, so that no disk can be full and nothing is left behind. Python opens it by name for each
  // record.
  const OpenFile journal = OpenFile::in_memory("ldwhy-journal", "cannot keep a journal");
  const std::string path = journal.path_for_child();
  append(request.arguments, {"-B", "-c", std::string(kProbe), path});
  append(request.arguments, modules);
  request.may_handle_interrupts = false;
  return {request, run_child(request), read_journal(disk::read(path).or_empty().bytes)};
}

}  // namespace ldwhy
