#include "commands/observe/journal.hpp"
#include "os/open_file.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// What cannot be written, as for want of a descriptor, waits for the next record.
constexpr std::string_view kWatchOfLoads = R"(
def start_watch(journal):
    pid, unsent = os.getpid(), bytearray()
    getpid, readlink, open_file, write, close = os.getpid, os.readlink, os.open, os.write, os.close
    def record(*fields):
        if getpid() != pid:
            return
        unsent.extend(packed(fields, "surrogateescape"))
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
    if hasattr(sys, "addaudithook"):
        sys.addaudithook(audit)
    return record, lambda: None
)";

}  // namespace

Recording record_import(ChildRequest request, const Strings& modules) {
  // In memory, so that no disk can be full and nothing is left behind. Python opens it by name for each
  // record.
  const OpenFile journal = OpenFile::in_memory("ldwhy-journal", "cannot keep a journal");
  const std::string path = journal.path_for_child();
  append(request.arguments, {"-B", "-c", probe_with(kWatchOfLoads, ".so"), path});
  append(request.arguments, modules);
  request.may_handle_interrupts = false;
  return {request, run_child(request), read_journal(records_of(disk::read(path).or_empty().bytes))};
}

}  // namespace ldwhy
