#include "loader/windows/windows_process.hpp"
#include "support/paths.hpp"

// A C++ runtime must be as new as the toolset of all that uses it. Source: Microsoft, "C++ binary
// compatibility between Visual Studio versions".
namespace ldwhy {
namespace {

// From here on a std::mutex is made without a call, and older runtimes crash when they lock it.
constexpr std::string_view kFirstWithConstantMutex = "14.40";

bool is_older(std::string_view one, std::string_view other) { return compare_naturally(one, other) < 0; }

}  // namespace

std::string release_of_cxx_runtime(const Binary& runtime) {
  const std::string version = runtime.file_version();
  return version.starts_with("14.") ? version.substr(0, version.find('.', 3)) : runtime.toolset();
}

void check_cxx_runtime(WindowsProcess& process, const LoadedObject& user, const LoadedObject& library,
                       const ImportedLibrary& imports) {
  const std::string name = lowercase(base_name(library.path));
  const bool is_renamed = matches_glob("msvcp140-*.dll", name);
  if (name != "msvcp140.dll" && !is_renamed) return;
  const std::string needed = user.binary->toolset();
  const std::string present = release_of_cxx_runtime(*library.binary);
  if (!needed.starts_with("14.") || !present.starts_with("14.") || !is_older(present, needed)) return;
  const bool spans_change =
      is_older(present, kFirstWithConstantMutex) && !is_older(needed, kFirstWithConstantMutex);
  // Code that was compiled to suit the older ones still has the runtime make its mutexes.
  const bool crashes =
      spans_change && has(imports.symbols, "_Mtx_lock") && !has(imports.symbols, "_Mtx_init_in_situ");
  // Whoever gave a copy a name of its own chose it for this file, and nobody else can change it.
  if (is_renamed && !crashes) return;
  process.faults.push_back({.kind = FaultKind::OlderRuntime,
                            .effect = crashes ? Effect::Fatal : Effect::Warning,
                            .object = &user,
                            .other = &library,
                            .detail = present});
}

}  // namespace ldwhy
