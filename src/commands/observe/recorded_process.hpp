#pragma once

#include <cstdint>
#include <limits>
#include <map>

#include "findings/fact.hpp"
#include "loader/scenario.hpp"
#include "os/disk.hpp"

namespace ldwhy {

// How far the loader got with a program's start, or with one dlopen.
enum class Progress : uint8_t {
  Loading,
  Initialising,  // Known of a start only. A dlopen is Loading until it returns.
  Done,
  Refused,
  Absent,  // RTLD_NOLOAD asked whether it was loaded, and it was not.
  Undone,  // It failed or was taken back at once, and nothing showed which: the model decides.
};

struct RecordedOpening {
  Opening opening;
  Progress progress = Progress::Loading;
  std::string error{};   // The loader's message, where it could be read.
  bool existed = false;  // Its name is a path, and led to a file at the time.
  // How many openings there had been when it was unloaded.
  size_t closed_at = std::numeric_limits<size_t>::max();

  bool is_loaded() const { return progress == Progress::Done || progress == Progress::Loading; }
};

// One process, from an exec or a fork until the next exec or its end.
struct RecordedProcess {
  int pid = 0;
  std::string program{};
  std::string folder{};  // Where it started. Empty if it is only supposed.
  std::map<std::string, std::string>
      variables{};                  // Those that a loader or Qt reads, and the marks of a bundle.
  std::string library_path_from{};  // The first of its ancestors that ran with the same LD_LIBRARY_PATH.
  bool has_other_root = false;
  bool is_static = false;
  Progress start = Progress::Loading;
  std::vector<RecordedOpening> openings{};
  size_t inherited = 0;        // The openings that were made before a fork.
  std::string initialising{};  // The object whose constructor a signal came in.
  bool has_failed = false;     // It crashed, or exited with an error status.
  bool has_crashed = false;
  bool was_ended_by_loader = false;
  std::string last_error{};  // "undefined symbol: f", if that is why.
  // The command got over its last refusal: the process started a program or ended well, or a later one
  // failed.
  bool was_got_over = false;
  // Wine loads a file although a name that it imports is absent, where Windows refuses it.
  bool loader_fakes_absent_names = false;
  Strings modules{};  // On Windows: all that it held at its end, in the order of loading.

  std::string_view variable(const std::string& name) const {
    const auto found = variables.find(name);
    return found == variables.end() ? std::string_view() : found->second;
  }
};

// A file that the command made or mounted, and has taken away again.
struct GoneFile {
  std::string path;
  std::string target;  // Of a symlink.
  FileContent content{};
  uint32_t mode = 0;
};

// A process, or the rest of one's life, that the record does not cover.
struct Unwatched {
  int pid = 0;
  std::string program;
  Fact obstacle;
};

struct RunRecord {
  std::vector<RecordedProcess> processes;  // In the order in which they ended. Repeats are left out.
  std::vector<Unwatched> unwatched;
  std::string overheard;  // What was printed soon after a refusal.
  std::vector<GoneFile> gone;
};

}  // namespace ldwhy
