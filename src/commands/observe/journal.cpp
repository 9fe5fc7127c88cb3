#include "commands/observe/journal.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// It imports nothing that loads a library, which would change what it watches. A record is four fields, each
// ended by a NUL, and is written at once, since the process may die at any moment.
constexpr std::string_view kImports = R"(
import os, sys
seen = []
def packed(fields, errors):
    return b"".join(str(field).replace("\0", "").encode("utf-8", errors) + b"\0" for field in (fields + ("",) * 3)[:4])
def drop_own_frames(frame):
    while frame and frame.tb_next:
        if frame.tb_next.tb_frame.f_globals is globals():
            frame.tb_next = frame.tb_next.tb_next
        else:
            frame = frame.tb_next
def without_own_frames(error):
    earlier = error
    for _ in range(20):
        if earlier is not None:
            drop_own_frames(earlier.__traceback__)
            earlier = earlier.__context__
    return error.with_traceback(error.__traceback__.tb_next)
def watch(journal, modules):
    record, finish = start_watch(journal)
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
                            for file in files if file.startswith(start) and file.endswith(suffix))
    record("python", sys.executable)
    sys.meta_path.append(LastFinder)
    failed = False
    for module in modules:
        record("begin", module)
        try:
            __import__(module)
        except BaseException as error:
            failed = True
            record("failed", module, type(error).__name__, error)
            frame = without_own_frames(error).__traceback__
            while frame:
                record("frame", frame.tb_frame.f_code.co_filename)
                frame = frame.tb_next
            sys.excepthook(type(error), error, error.__traceback__)
            for _ in range(20):
                error = error and (error.__cause__ or error.__context__)
                if error:
                    record("because", error)
        record("end")
    for name, path in seen:
        if name not in sys.modules:
            record("unused", name, path)
    finish()
    record("whole")
    return failed
arguments, sys.argv[1:] = sys.argv[1:], []
sys.exit(watch(arguments[0], arguments[1:]))
)";

constexpr size_t kFields = 4;
constexpr uint64_t kBindsNow = 2, kIsGlobal = 0x100;  // RTLD_NOW and RTLD_GLOBAL.

}  // namespace

std::string probe_with(std::string_view watch_of_loads, std::string_view extension_suffix) {
  return format("suffix = '{}'{}{}", extension_suffix, watch_of_loads, kImports);
}

std::vector<JournalRecord> records_of(std::string_view bytes) {
  std::vector<JournalRecord> records;
  const std::vector<std::string_view> fields = split(bytes, {"\0", 1});
  for (size_t i = 0; i + kFields < fields.size(); i += kFields)
    records.push_back({fields[i], fields[i + 1], fields[i + 2], fields[i + 3]});
  return records;
}

ImportJournal read_journal(const std::vector<JournalRecord>& records) {
  ImportJournal journal;
  for (const JournalRecord& record : records) {
    const std::string_view kind = record.kind;
    const std::string first(record.first);
    const std::string second(record.second);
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
      journal.failures.push_back({first, second, std::string(record.third)});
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

}  // namespace ldwhy
