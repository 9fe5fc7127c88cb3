#pragma once

#include "loader/process.hpp"
#include "loader/scenario.hpp"
#include "loader/windows/windows_system.hpp"

namespace ldwhy {

// How one call of LoadLibraryEx, or the start of the program, searches.
struct DllStage {
  DllSearch search = DllSearch::Standard;
  std::string opened_folder{};
  size_t added_folders = 0;  // How many of the process's there were by then,
  size_t path_folders = 0;   // and how many had been put before PATH.
};

// The names that an object's manifest takes out of the search, each with its file. That is empty where the
// assembly is missing.
using Redirections = std::map<std::string, std::string, std::less<>>;

struct DllBinding {
  const LoadedObject* user = nullptr;
  std::string_view symbol;
  const LoadedObject* definer = nullptr;  // After any forwarding. Null if nothing defines it.
};

// A process under Windows' loader. Its objects answer to their names in lower case.
struct WindowsProcess final : Process {
  explicit WindowsProcess(const TargetSystem& target_system)
      : Process(target_system), windows(windows_of(target_system)) {}

  const WindowsSystem& windows;
  std::string machine;
  std::string system_folder;
  Strings added_folders;
  Strings path_additions;        // The latest comes last, and is searched first.
  std::vector<DllStage> stages;  // The last is that of the delayed imports.
  std::map<const LoadedObject*, Redirections> redirections;
  std::deque<std::string> spellings;  // What the objects' names point to.
  std::vector<DllBinding> bindings;   // Only if the scenario asks for them.

  // What the loader makes of the file at this path. Absent if there is none.
  std::optional<Attempt> vet(const std::string& path, Rule rule) const;
  // A part of Windows itself, whose own dependencies are taken to be whole.
  bool is_of_windows(const LoadedObject& object) const;
  std::vector<SearchStep> plan_search(const DllStage& stage) const;
  Strings folders_of(Rule rule, const DllStage& stage) const;

  std::string error_line(const Fault& fault) const override;
  std::string loader_name() const override;
  bool could_load(const Binary& binary) const override;
  std::optional<Definition> would_bind(const Binary& binary, const Fault& fault) const override;
  bool supplies(const LoadedObject& library, const LoadedObject& user) const override;
  std::vector<SearchStep> plan_search(const LoadedObject& requester) const override;
  Strings folders_of(const SearchStep& step) const override;
  void for_each_candidate(const Request& request, const std::function<bool(Attempt&)>& visit) const override;
};

// The process must be of Windows.
inline const WindowsProcess& as_windows(const Process& process) {
  return static_cast<const WindowsProcess&>(process);
}

// What the loader makes of a file, in a process for `machine`.
Rejection vet_pe(const Binary& binary, std::string_view machine);

// Whether the scenario's program, or without one the last file that it opens, is for Windows.
bool is_scenario_of_windows(const TargetSystem& system, const Scenario& scenario);
std::unique_ptr<Process> simulate_windows(const TargetSystem& system, const Scenario& scenario);

// The steps of that, besides the search.
// Sets the redirections of a new object, and returns the assemblies that it needs in vain.
Strings apply_manifest(WindowsProcess& process, const LoadedObject& object);
void check_cxx_runtime(WindowsProcess& process, const LoadedObject& user, const LoadedObject& library,
                       const ImportedLibrary& imports);

// "14.26", for a copy of msvcp140.dll. Empty if nothing shows it.
std::string release_of_cxx_runtime(const Binary& runtime);

}  // namespace ldwhy
