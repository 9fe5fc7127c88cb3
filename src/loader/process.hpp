#pragma once

#include <deque>
#include <utility>

#include "loader/rejection.hpp"
#include "loader/target_system.hpp"
#include "loader/verdict.hpp"

// The trace of one simulated process: each decision with its reason, under any loader.
namespace ldwhy {

struct LoadedObject;

// The rule that led to a file.
enum class Rule : uint8_t {
  None,
  AlreadyLoaded,
  BuiltIntoMusl,
  Path,
  Rpath,
  LibraryPath,
  Runpath,
  Cache,
  DefaultDirectory,
  Substitute,
  // Windows has these, and Path, AlreadyLoaded and Substitute.
  ApiSet,
  SideBySide,
  KnownDll,
  OpenedFolder,
  ProgramFolder,
  AddedFolder,
  SystemFolder,
  WorkingFolder,
  PathVariable,
};

struct Attempt {
  std::string path;
  Rule rule = Rule::None;
  const LoadedObject* rule_owner = nullptr;  // Whose RPATH or RUNPATH it is.
  const Binary* binary = nullptr;
  Rejection rejection = Rejection::None;
  Rejection if_mapped = Rejection::None;  // It applies only to a file that is not loaded already.
  int error = 0;
};

// One list of folders, or the cache.
struct SearchStep {
  Rule rule = Rule::None;
  const LoadedObject* owner = nullptr;
};

// One name that the loader was asked for.
struct Request {
  enum class Kind : uint8_t { Needed, Filter, Auxiliary, Preload, Open, Delayed, Forwarded };

  std::string name;
  Kind kind = Kind::Needed;
  const LoadedObject* requester = nullptr;
  size_t stage = 0;
  LoadedObject* object = nullptr;  // Null if it failed.
  Attempt taken{};
  std::vector<Attempt> rejected{};  // Files that are there but were not taken. A fatal one comes last.

  bool is_dependency() const { return kind != Kind::Open && kind != Kind::Preload; }
  const Attempt* fatal_attempt() const {
    return !rejected.empty() && ends_search(rejected.back().rejection) ? &rejected.back() : nullptr;
  }
};

struct PathEntry {
  std::string_view written;
  std::string folder;  // With its tokens expanded; empty for the working directory.
};

using Scope = std::vector<LoadedObject*>;

struct LoadedObject {
  const Binary* binary = nullptr;
  std::string path;  // As opened. Empty for the stand-in host.
  std::string origin{};
  std::vector<std::string_view> names{};
  const Request* first_request = nullptr;  // Null for the program and the loader.
  const LoadedObject* parent = nullptr;    // The next link in the chain of inherited run paths.
  size_t stage = 0;                        // 0 for start-up, then one for each dlopen.
  size_t position = 0;                     // Among the objects of its process.
  std::vector<PathEntry> run_path{};
  std::vector<const Request*> requests{};
  std::vector<const Scope*> scopes{};  // Searched in order.
  bool expanded = false;
  bool deep_binding = false;
  bool is_presumed = false;  // A library of Windows that is known by its name alone.

  bool answers_to(std::string_view name) const;
};

// Of the objects of one process.
class ObjectSet {
 public:
  bool contains(const LoadedObject& object) const {
    return object.position < members_.size() && members_[object.position];
  }
  // Returns whether it is new.
  bool insert(const LoadedObject& object) {
    if (object.position >= members_.size()) members_.resize(2 * object.position + 64);
    return !std::exchange(members_[object.position], 1);
  }

 private:
  std::vector<uint8_t> members_;
};

// What becomes of the process.
enum class Effect : uint8_t { Fatal, FatalOnCall, Warning, Silent };

enum class FaultKind : uint8_t {
  BadProgram,  // The kernel refuses it, or the file to be opened is too broken to choose a loader for.
  NoLoaderForMachine,
  MissingInterpreter,
  UnknownInterpreter,
  NotExecutable,
  Library,
  Damaged,
  CutInLastPage,
  MissingVersion,
  LibraryWithoutVersions,
  VersionedLibraryNotLoaded,
  MissingSymbol,
  SymbolNotInNamedLibrary,
  SymbolInUnversionedLibrary,
  CopyOfOtherSize,
  ProtectedSymbol,
  UnknownRelocation,
  RelrWithoutMarker,
  RelrIgnored,
  StaticTls,
  CpuLevel,
  FilterRing,
  OlderRuntime,  // `other` is an msvcp140.dll from before the toolset that built `object`.
};

struct Fault {
  FaultKind kind = FaultKind::Library;
  Effect effect = Effect::Fatal;
  const LoadedObject* object = nullptr;
  const LoadedObject* other = nullptr;  // The library that was asked, or that defines the symbol.
  const Request* request = nullptr;
  HashedName symbol{};               // Empty if the fault is about none.
  uint32_t symbol_index = 0;         // In the object's table of symbols.
  VersionNeed stated_version{};      // As the object has it.
  std::string_view asked_version{};  // The same name, or none under a loader that ignores versions.
  // A relocation type, a CPU level, the static TLS that was left, or a position among the version needs.
  uint64_t number = 0;
  Rejection rejection = Rejection::None;
  std::string detail{};  // The damaged field, or the interpreter's path.
};

// Its parts point to each other, so it stays where it was made.
struct Process {
  explicit Process(const TargetSystem& target_system) : system(target_system) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  virtual ~Process() = default;

  const TargetSystem& system;
  const Binary* loader = nullptr;  // Null for a static program, or if no loader could be found.

  std::deque<LoadedObject> objects;  // The first is the program.
  std::deque<Request> requests;
  Scope global_scope;
  std::deque<Scope> local_scopes;
  Scope load_order;
  const LoadedObject* target = nullptr;  // The last file opened, or else the program. Null if it was refused.

  std::vector<Fault> faults;

  const LoadedObject& program() const { return objects.front(); }

  // The library that a version need names.
  const LoadedObject* find_by_name(std::string_view name) const;
  const LoadedObject* find_by_binary(const Binary& binary) const;
  Verdict verdict() const;

  // What the real loader prints, without the program's name. Empty if it crashes in silence.
  virtual std::string error_line(const Fault& fault) const = 0;
  virtual bool is_musl() const { return false; }
  bool is_windows() const { return loader && loader->is_for_windows(); }

  // The rest need a loader.
  virtual std::string loader_name() const = 0;

  // Whether the file is a library that this process could take.
  virtual bool could_load(const Binary& binary) const = 0;

  // The definition that the loader would accept from this file for the fault's symbol.
  virtual std::optional<Definition> would_bind(const Binary& binary, const Fault& fault) const = 0;

  // Whether `user` has a reference that `library` could answer.
  virtual bool supplies(const LoadedObject& library, const LoadedObject& user) const = 0;

  // Where the loader looks for a name without a slash, in order.
  virtual std::vector<SearchStep> plan_search(const LoadedObject& requester) const = 0;
  virtual Strings folders_of(const SearchStep& step) const = 0;
  Strings default_folders() const { return folders_of({Rule::DefaultDirectory}); }

  // Shows `visit` each file that is there for this request, good or bad, in the loader's order, until it
  // returns true. Going on past the one that the loader takes gives the copies that lost.
  virtual void for_each_candidate(const Request& request,
                                  const std::function<bool(Attempt&)>& visit) const = 0;

  // The real path of the file that a search for `name` would find. Empty if there is none.
  std::string file_found(const LoadedObject& requester, const std::string& name) const;
};

// The object and all that it depends on, breadth-first.
std::vector<const LoadedObject*> dependency_closure(const LoadedObject& object);
bool is_in_scope_of(const LoadedObject& user, const LoadedObject& object);

// The path that the user can open, and the file's name alone.
std::string path_of(const Process& process, const LoadedObject& object);
std::string name_of(const LoadedObject& object);

}  // namespace ldwhy
