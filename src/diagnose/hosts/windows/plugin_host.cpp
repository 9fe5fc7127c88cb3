#include "diagnose/hosts/windows/plugin_host.hpp"

#include "diagnose/surroundings.hpp"
#include "findings/facts/windows.hpp"
#include "knowledge/library_names.hpp"
#include "loader/simulate.hpp"
#include "loader/windows/paths.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// As in app/qml/QtQuick/Controls/Basic.
constexpr int kMostLevels = 5;

Strings folders_around(const Subject& subject) {
  const TargetSystem& system = subject.knowledge.system;
  Strings folders;
  std::string folder = system.files.real_folder_of(subject.path);
  for (int level = 0; level < kMostLevels && !is_common_ground_on_windows(folder, system); ++level) {
    append(folders, {folder, find_ignoring_case(system.files, join_path(folder, "bin"))});
    folder = std::string(directory_of(folder));
  }
  std::erase(folders, "");
  return folders;
}

// What the plugin lacks, and the program is or starts with. Empty if there is no such tie.
std::string tie_to(const Subject& subject, const std::string& program,
                   const std::vector<const Request*>& missing) {
  const Binary* binary = subject.knowledge.system.open(program).or_empty();
  if (!binary || !binary->is_program() || !binary->fits_with(subject.binary)) return "";
  const auto started = simulate(subject.knowledge.system, {.program = program});
  for (const Request* request : missing) {
    // Any program has the compiler's runtime.
    const LoadedObject* object =
        is_toolchain_runtime(request->name) ? nullptr : started->find_by_name(dll_key(request->name));
    if (object && object->origin == directory_of(program)) return request->name;
  }
  return "";
}

}  // namespace

bool use_program_nearby(const Subject& subject, TriedPlan& tried) {
  const auto missing = tried.missing();
  if (missing.empty() || !tried.plan.scenario.program.empty()) return false;
  for (const std::string& folder : folders_around(subject)) {
    for (const DirectoryEntry& entry : subject.knowledge.system.files.entries(folder).or_empty()) {
      const std::string program = join_path(folder, entry.name);
      const std::string tie =
          lowercase(entry.name).ends_with(".exe") ? tie_to(subject, program, missing) : "";
      if (tie.empty()) continue;
      tried.plan.scenario.program = program;
      tried.plan.assumptions.push_back(fact::judged_as_plugin_of(subject.files().shown(program), tie));
      return true;
    }
  }
  return false;
}

}  // namespace ldwhy
