#pragma once

#include "loader/scenario.hpp"
#include "python/environment.hpp"
#include "python/source.hpp"

// What importing does to the search for DLLs on Windows, where there is no run path and the source decides.
namespace ldwhy {

struct ImportEvent {
  enum class Kind : uint8_t {
    AddsFolder,
    AddsToPath,
    ImportsModule,
    OpensLibrary,
    AddsUnknownFolder,
    OpensUnknownLibrary,
  };
  // What becomes of a load that fails.
  enum class Failure : uint8_t { EndsImport, IsCaught };

  Kind kind = Kind::AddsFolder;
  std::string path{};    // In the system's tree. A library may have a bare name instead.
  std::string source{};  // The Python file that does it.
  std::string package{};
  size_t branch = 0;
  DllSearch search = DllSearch::BesideFile;
  bool retries_standard = false;
  Failure failure = Failure::EndsImport;
  size_t end = std::string::npos;  // The position of the event before which a folder is removed again.

  bool loads() const { return kind == Kind::ImportsModule || kind == Kind::OpensLibrary; }
};

struct ImportTrace {
  std::vector<ImportEvent> events{};
  // A branch is source that runs under a condition which is not known. Each lies in the one at its position
  // here, and the first is what is sure to run.
  std::vector<size_t> outer_branches{0};
  std::unordered_set<std::string> sources{};  // The Python files that may run.

  // A branch that runs if a load among the events from `first` up to `end` fails.
  struct Handler {
    size_t branch = 0;
    size_t first = 0;
    size_t end = 0;
  };
  std::vector<Handler> handlers{};

  // Whether all that `outer` holds has run by the time that `inner` does.
  bool encloses(size_t outer, size_t inner) const {
    while (inner > outer) inner = outer_branches[inner];
    return inner == outer;
  }
};

// What a process is told to do, in order.
struct ImportOrder {
  // An extension module is imported, a source file too, and any other file is opened as ctypes would.
  std::string path;
  bool only_its_packages = false;  // The packages around it are imported, and nothing else.
  bool calls_functions = false;    // Each function of a source file is then called, as a branch of its own.
};

// The folder of the last package on the way to a file, or else the folder below its import root.
std::string innermost_package(const FileTree& files, const std::string& path);

// Reads the source, and runs none. Safe to share between threads.
class ImportTracer {
 public:
  explicit ImportTracer(const TargetSystem& system) : system_(system) {}

  const ImportTrace& trace(const PythonEnvironment& python, const std::vector<ImportOrder>& orders) const;

  struct SourceFile {
    FileContent content;
    std::vector<PythonStatement> lines;
    bool is_about_paths = false;  // Only then are its loops and functions worth following.
  };
  const SourceFile& source_at(const std::string& path) const;

  struct ModulePlace {
    std::string path{};  // Empty for a namespace.
    Strings folders{};   // Of a package.
  };
  // `folders` are those of its parent, or sys.path. Absent if there is no such module.
  const std::optional<ModulePlace>& place_of(const PythonEnvironment& python, const Strings& folders,
                                             const std::string& name) const;

 private:
  const TargetSystem& system_;
  Memo<SourceFile> sources_;
  Memo<std::optional<ModulePlace>> places_;
  Memo<ImportTrace> traces_;
};

}  // namespace ldwhy
