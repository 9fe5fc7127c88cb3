#include "commands/observe/journal.hpp"
#include "os/native_paths.hpp"
#include "os/temporary_folder.hpp"
#include "os/this_process.hpp"
#include "os/windows_setup.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// Nothing traces the process, so the probe stands between Python and each call that loads a library or
// changes the search. Python is started without `site`, which the probe then runs, since .pth files make such
// calls. Only when all is over does it load anything itself, to ask what else is in the process.
constexpr std::string_view kWatchOfLoads = R"(
def start_watch(journal):
    import _imp, _winapi, nt
    file = os.open(journal, os.O_WRONLY | os.O_APPEND | os.O_BINARY | os.O_NOINHERIT)
    write, count, last_path = os.write, iter(range(sys.maxsize)), [os.environ.get("PATH", "")]
    def record(*fields):
        try:
            write(file, packed(fields, "replace"))
        except OSError:
            pass
    def begin(name, flags):
        number, name, path = next(count), os.fsdecode(name), os.environ.get("PATH", "")
        if path != last_path[0]:
            last_path[0] = path
            record("path", path)
        record("load", number, os.path.abspath(name) if os.path.dirname(name) else name, flags)
        return number
    def end(number, is_loaded, error=""):
        record("loaded" if is_loaded else "refused", number, error)
    def create_dynamic(spec, *more, real=_imp.create_dynamic):
        seen.append((spec.name, spec.origin))
        number = begin(spec.origin, 0x1100 if sys.version_info >= (3, 8) else 8)
        try:
            module = real(spec, *more)
        except BaseException as error:
            is_refusal = isinstance(error, ImportError) and error.path == spec.origin and str(error).startswith(
                ("DLL load failed", "Module use of python"))
            end(number, not is_refusal, "ImportError: %s" % error if is_refusal else "")
            raise
        end(number, True)
        return module
    def exec_dynamic(module, real=_imp.exec_dynamic):
        result = real(module)
        if getattr(module, "__name__", "") == "_ctypes":
            watch_ctypes(module)
        return result
    def watch_ctypes(module):
        def load_library(name, *flags, real=module.LoadLibrary):
            watch_kernel32(sys.modules.get("ctypes"))
            number = begin(name, flags[0] if flags else 0)
            try:
                handle = real(name, *flags)
            except OSError as error:
                end(number, False, "%s: %s" % (type(error).__name__, error))
                raise
            end(number, True)
            return handle
        module.LoadLibrary = load_library
    def call_watched(name, call, arguments, last_error):
        first, flags = (getattr(value, "value", value) for value in (arguments + (0, 0, 0))[:3:2])
        if not isinstance(first, (str, bytes)):
            return call(*arguments)
        first = first.decode("mbcs") if isinstance(first, bytes) else first
        number = begin(first, flags or 0) if name.startswith("Load") else None
        result = call(*arguments)
        if number is not None:
            end(number, result, "" if result else last_error())
        elif result:
            record("folder", os.path.abspath(first))
        return result
    def watch_kernel32(ctypes, done=[]):
        if done or not hasattr(ctypes, "CDLL"):
            return
        done.append(True)
        def function_of(library, name, real=ctypes.CDLL.__getitem__):
            function = real(library, name)
            if not str(name).startswith(("LoadLibrary", "AddDllDirectory", "SetDllDirectory")):
                return function
            kind = type(function)
            def last_error():
                is_kept = kind._flags_ & ctypes._FUNCFLAG_USE_LASTERROR
                return "OSError: %s" % ctypes.WinError(ctypes.get_last_error()) if is_kept else ""
            class Watched(kind):
                _flags_, _restype_ = kind._flags_, kind._restype_
                def __call__(self, *arguments):
                    return call_watched(name, super().__call__, arguments, last_error)
            function = Watched((name, library))
            function.__name__ = name
            return function
        ctypes.CDLL.__getitem__ = function_of
    def add_folder(path, real=getattr(nt, "_add_dll_directory", None)):
        cookie = real(path)
        record("folder", os.fsdecode(path))
        return cookie
    def list_modules():
        _imp.create_dynamic, _imp.exec_dynamic = unwatched
        record("listing")
        had_ctypes = "_ctypes" in sys.modules
        try:
            import ctypes
            handles, size = (ctypes.c_void_p * 4096)(), ctypes.c_ulong()
            ctypes.WinDLL("kernel32").K32EnumProcessModules(
                ctypes.c_void_p(-1), handles, ctypes.sizeof(handles), ctypes.byref(size))
            for path in map(_winapi.GetModuleFileName, filter(None, handles)):
                if not had_ctypes and path.endswith("_ctypes.pyd"):
                    break
                record("module", path)
        except Exception:
            pass
    unwatched = _imp.create_dynamic, _imp.exec_dynamic
    _imp.create_dynamic, _imp.exec_dynamic, nt._add_dll_directory = create_dynamic, exec_dynamic, add_folder
    record("program", _winapi.GetModuleFileName(0))
    import site
    working_folder = [sys.path.pop(0)] if sys.path[:1] == [""] else []
    if not sys.flags.isolated:  # Or a ._pth file has decided on that.
        site.main()
    sys.path[:0] = working_folder
    return record, list_modules
)";

// The flags of LoadLibraryEx.
constexpr uint64_t kAltersSearch = 0x8, kSearchesBeside = 0x100, kSearchFlags = 0x1f00, kLoadsAsData = 0x63;

DllSearch search_of(uint64_t flags) {
  if ((flags & kSearchFlags) != 0)
    return (flags & kSearchesBeside) != 0 ? DllSearch::BesideFile : DllSearch::Restricted;
  return (flags & kAltersSearch) != 0 ? DllSearch::Altered : DllSearch::Standard;
}

std::string inner_path(std::string_view native) { return as_spelled_on_disk(from_native_path(native)); }

// Windows adds .dll to a name that has no dot.
std::string library_named(std::string_view name) {
  const std::string whole = std::string(name) + (has(base_name(name), '.') ? "" : ".dll");
  return base_name(whole) == whole ? whole : inner_path(whole);
}

RecordedProcess read_process(const std::vector<JournalRecord>& records, const Strings& path_at_start) {
  RecordedProcess process{.start = Progress::Done,
                          .loader_fakes_absent_names = !own_windows_setup().wine.empty()};
  // Each opening has all the folders so far, since a replay leaves out those that failed.
  Opening next;
  std::map<std::string_view, size_t> by_number;
  bool is_listing = false;  // What the probe then loads is none of the import's.
  for (const auto& [kind, first, second, third] : records) {
    is_listing |= kind == "listing";
    if (is_listing && kind != "module") continue;
    if (kind == "program") {
      process.program = inner_path(first);
    } else if (kind == "folder") {
      add_once(next.added_folders, inner_path(first));
    } else if (kind == "path") {
      next.path_folders = folders_of_path(first);
      std::erase_if(next.path_folders, [&](const std::string& folder) { return has(path_at_start, folder); });
    } else if (const uint64_t flags = parse_number(third).value_or(0);
               kind == "load" && (flags & kLoadsAsData) == 0) {
      next.name = library_named(second);
      next.search = search_of(flags);
      by_number[first] = process.openings.size();
      process.openings.push_back(
          {.opening = next, .existed = has_slash(next.name) && disk::status(next.name)});
    } else if ((kind == "loaded" || kind == "refused") && by_number.contains(first)) {
      RecordedOpening& opening = process.openings[by_number[first]];
      opening.progress = kind == "loaded" ? Progress::Done : Progress::Refused;
      if (kind == "refused") opening.error = second;
    } else if (kind == "module") {
      process.modules.push_back(inner_path(first));
    }
  }
  return process;
}

Strings path_given_to(const ChildRequest& request) {
  for (const std::string& variable : own_environment(request.variables)) {
    if (variable.starts_with("PATH=")) return folders_of_path(variable.substr(variable.find('=') + 1));
  }
  return {};
}

}  // namespace

Recording record_import(ChildRequest request, const Strings& modules) {
  const TemporaryFolder folder;
  const std::string path = join_path(folder.path(), "journal");
  if (const int error = disk::write(path, "")) throw SystemError("cannot keep a journal", error);
  append(request.arguments, {"-B", "-S", "-c", probe_with(kWatchOfLoads, ".pyd"), to_native_path(path)});
  append(request.arguments, modules);
  // Into a pipe, Python would write the machine's old code page.
  request.variables.insert(request.variables.begin(), "PYTHONIOENCODING=utf-8:backslashreplace");
  ChildOutcome outcome = run_child(request);

  const std::string bytes = disk::read_stream(path).or_empty();
  const std::vector<JournalRecord> records = records_of(bytes);
  ImportJournal journal = read_journal(records);
  journal.interpreter = inner_path(journal.interpreter);
  for (FailedImport& failure : journal.failures) {
    for (std::string& frame : failure.frames) {
      if (!frame.starts_with('<')) frame = inner_path(frame);
    }
  }
  for (UnusedExtension& unused : journal.unused) unused.path = inner_path(unused.path);
  RecordedProcess process = read_process(records, path_given_to(request));
  process.pid = outcome.pid;
  process.has_failed = outcome.failed();
  if (!process.program.empty()) {
    outcome.trace.processes.push_back(std::move(process));
  } else if (outcome.start_error == ENOEXEC || outcome.signal != 0) {
    outcome.trace.processes.push_back(
        {.pid = outcome.pid, .program = request.program, .start = Progress::Refused});
  }
  return {std::move(request), std::move(outcome), std::move(journal)};
}

}  // namespace ldwhy
