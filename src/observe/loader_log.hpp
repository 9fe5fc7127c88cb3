#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "loader/scenario.hpp"

namespace ldwhy {

// How far the loader got with a program's start, or with one dlopen.
enum class Progress : uint8_t { Asked, Mapped, Initialising, Done };

struct RecordedOpening {
  Opening opening;
  Progress progress = Progress::Asked;
  std::string path{};
  std::string error{};  // The loader logs those of symbols and versions, and no others.
  // How many openings there had been when it was unloaded.
  size_t closed_at = std::numeric_limits<size_t>::max();

  bool is_refused() const { return progress < Progress::Initialising; }
};

// One process, from an exec or a fork until the next exec or its end.
struct RecordedProcess {
  int pid = 0;
  std::string program{};  // Its argv[0].
  Progress start = Progress::Mapped;
  std::vector<std::string> first_libraries{};  // Its preloads, and then its own dependencies.
  std::optional<std::string> library_path{};   // Absent if no search showed it.
  std::vector<RecordedOpening> openings{};
  size_t inherited = 0;        // The openings that were made before a fork.
  std::string initialising{};  // The last object whose constructors were called.
  std::string last_error{};    // If the loader logged nothing after it.
};

// The value of LD_DEBUG that gives such a log.
inline constexpr std::string_view kLoaderLogTopics = "files,libs,reloc,scopes";

// One file that glibc wrote under LD_DEBUG_OUTPUT. A forked child writes to its parent's file.
std::vector<RecordedProcess> read_loader_log(std::string_view text);

}  // namespace ldwhy
