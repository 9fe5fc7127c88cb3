#include "commands/doctor/windows/machine.hpp"

#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "os/this_process.hpp"
#include "os/windows_setup.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kRuntimeFiles = "msvcp140.dll vcruntime140.dll vcruntime140_1.dll vcomp140.dll";

std::string release_of(const TargetSystem& system, const std::string& path) {
  const Binary* binary = system.open(path).or_empty();
  if (!binary) return "unreadable";
  return binary->file_version().empty() ? "no version" : std::string(binary->file_version());
}

}  // namespace

ReportSection describe_windows() {
  const WindowsSetup setup = own_windows_setup();
  const RunningKernel kernel = describe_kernel();
  ReportSection section{"System"};
  section.add("Release", format("{}, build {}, {}", trim(setup.product + ' ' + setup.update), kernel.release,
                                kernel.machine));
  section.add("Under wine", setup.wine);
  section.add("Processor", trim(setup.processor));
  section.add("CPU flags", join(setup.cpu_flags, " "));
  section.add("Long paths", setup.allows_long_paths ? "allowed" : "not allowed");
  return section;
}

ReportSection describe_visual_cpp(const TargetSystem& system,
                                  const std::optional<PythonEnvironment>& python) {
  ReportSection section{"Visual C++ runtime"};
  const Strings registered = own_windows_setup().redistributables;
  section.add("Redistributable", registered.empty() ? "none is registered" : join(registered, ", "));
  Strings folders;
  if (python) folders = {python->prefix, join_path(python->prefix, "Library/bin")};
  folders.push_back(join_path(own_windows_folder(), "System32"));
  append(folders, folders_of_path(system.settings.variables.get("PATH")));
  for (const std::string_view name : tokens(kRuntimeFiles)) {
    Strings copies;
    for (const std::string& folder : folders) {
      if (const auto real = system.files.real_path(join_path(folder, name))) add_once(copies, *real);
    }
    if (copies.empty()) section.add(name, "in none of Python's folders, System32 and PATH");
    for (const std::string& path : copies)
      section.add(name, format("{}, {}", release_of(system, path), system.files.shown(path)));
  }
  return section;
}

ReportSection describe_search_variables(const TargetSystem& system) {
  const Variables& variables = system.settings.variables;
  ReportSection section{"PATH and other variables"};
  for (const std::string& folder : folders_of_path(variables.get("PATH")))
    section.add("PATH", system.files.shown(folder) + (system.files.is_directory(folder) ? "" : " (absent)"));
  for (const std::string_view name :
       tokens("PYTHONPATH PYTHONHOME CUDA_PATH CONDA_DLL_SEARCH_MODIFICATION_ENABLE KMP_DUPLICATE_LIB_OK"))
    section.add(name, variables.get(name));
  return section;
}

}  // namespace ldwhy
