#pragma once

#include <deque>
#include <utility>

#include "loader/candidate.hpp"
#include "loader/verdict.hpp"

// The trace of one simulated process: each decision with its reason. Wording it is left to others.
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
};

struct Attempt {
  std::string path;
  Rule rule = Rule::None;
  const LoadedObject* rule_owner = nullptr;  // Whose RPATH or RUNPATH it is.
  const Image* image = nullptr;
  Rejection rejection = Rejection::None;
  Rejection if_mapped = Rejection::None;  // It applies only to a file that is not loaded already.
  int error = 0;
};

// One name that the loader was asked for.
struct Request {
  enum class Kind : uint8_t { Needed, Filter, Auxiliary, Preload, Open };

  std::string name;
  Kind kind = Kind::Needed;
  const LoadedObject* requester = nullptr;
  size_t stage = 0;
  LoadedObject* object = nullptr;  // Null if it failed.
  Attempt taken{};
  std::vector<Attempt> rejected{};  // Files that are there but were not taken. A fatal one comes last.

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
  const Image* image = nullptr;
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

  const DynamicInfo& dynamic() const { return *image->dynamic; }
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
  CopyLargerThanSlot,
  ProtectedSymbol,
  UnknownRelocation,
  RelrWithoutMarker,
  RelrIgnored,
  StaticTls,
  CpuLevel,
};

struct Fault {
  FaultKind kind = FaultKind::Library;
  Effect effect = Effect::Fatal;
  const LoadedObject* object = nullptr;
  const LoadedObject* other = nullptr;  // The library that was asked, or that defines the symbol.
  const Request* request = nullptr;
  const Version* version = nullptr;
  uint32_t symbol = 0;
  uint64_t number = 0;  // A relocation type, a CPU level, or the static TLS that was left.
  Rejection rejection = Rejection::None;
  std::string detail{};  // The damaged field, or the interpreter's path.
};

struct Binding {
  const LoadedObject* user = nullptr;
  Reference reference;
  const LoadedObject* definer = nullptr;  // Null if nothing defines it.
  uint32_t definition = 0;
};

struct StaticTlsUse {
  const LoadedObject* object = nullptr;
  uint64_t bytes = 0;
};

// Its parts point to each other, so it stays where it was made.
struct Process {
  explicit Process(const TargetSystem& target_system) : system(target_system) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() = default;

  const TargetSystem& system;
  const Runtime* runtime = nullptr;  // Null for a static program, or if no loader could be found.
  bool secure = false;
  std::vector<PathEntry> library_path;

  std::deque<LoadedObject> objects;  // The first is the program.
  std::deque<Request> requests;
  Scope global_scope;
  std::deque<Scope> local_scopes;
  Scope load_order;
  const LoadedObject* target = nullptr;  // The last file opened, or else the program. Null if it was refused.

  std::vector<Fault> faults;
  std::vector<Binding> bindings;  // Only if the scenario asks for them.
  std::vector<StaticTlsUse> static_tls_uses;
  mutable size_t paths_tried = 0;  // Needs times folders can be astronomical, so there is a limit.

  const LoadedObject& program() const { return objects.front(); }
  const LoaderProfile& profile() const { return runtime->profile; }
  // The library that a version need names.
  const LoadedObject* find_by_name(std::string_view name) const;
  const LoadedObject* find_by_image(const Image& image) const;
  Verdict verdict() const;
};

// The object and all that it depends on, breadth-first.
std::vector<const LoadedObject*> dependency_closure(const LoadedObject& object);
bool is_in_scope_of(const LoadedObject& user, const LoadedObject& object);

}  // namespace ldwhy
