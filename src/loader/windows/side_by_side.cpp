#include "loader/windows/paths.hpp"
#include "loader/windows/windows_process.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// The assemblies that a manifest names. Source: Microsoft, "Assembly searching sequence".
namespace ldwhy {
namespace {

constexpr std::string_view kKeyOfWindows = "6595b64144ccf1df";

// The DLLs of Microsoft.VC90.CRT and its kind.
Strings libraries_of_visual_cpp(const std::string& assembly) {
  const auto parts = tokens(assembly, ".");
  if (parts.size() != 3 || parts[0] != "microsoft" || !parts[1].starts_with("vc")) return {};
  const std::string_view release = parts[1].substr(2);
  const char* debug = parts[2].starts_with("debug") ? "d" : "";
  if (parts[2].ends_with("crt"))
    return {format("msvcr{}{}.dll", release, debug), format("msvcp{}{}.dll", release, debug)};
  if (parts[2].ends_with("mfc"))
    return {format("mfc{}{}.dll", release, debug), format("mfc{}u{}.dll", release, debug)};
  return parts[2].ends_with("openmp") ? Strings{format("vcomp{}{}.dll", release, debug)} : Strings();
}

void redirect(Redirections& redirections, const Strings& names, std::string_view folder) {
  for (const std::string& name : names) {
    const std::string path = replace_all(name, "\\", "/");
    redirections.emplace(dll_key(base_name(path)), folder.empty() ? "" : join_path(folder, path));
  }
}

bool use_shared(const WindowsProcess& process, const Assembly& assembly, Redirections& redirections) {
  const std::string folder = process.windows.shared_assembly(assembly, process.machine);
  if (folder.empty()) return false;
  Strings names;
  for (const DirectoryEntry& entry : process.system.files.entries(folder).or_empty())
    names.push_back(entry.name);
  redirect(redirections, names, folder);
  return true;
}

bool use_private(const TargetSystem& system, const std::string& home, const std::string& name,
                 Redirections& redirections) {
  for (const std::string& folder : {home, join_path(home, name)}) {
    for (const char* ending : {".dll", ".manifest"}) {
      const std::string path = find_ignoring_case(system.files, join_path(folder, name + ending));
      const Binary* file = path.empty() ? nullptr : system.open(path).or_empty();
      if (!file) continue;
      redirect(redirections, if_pe(*file) ? Strings{name} : parse_manifest(file->bytes()).files,
               directory_of(path));
      return true;
    }
  }
  return false;
}

}  // namespace

Strings apply_manifest(WindowsProcess& process, const LoadedObject& object) {
  const Manifest& manifest = if_pe(*object.binary)->manifest();
  if (manifest.files.empty() && manifest.dependencies.empty()) return {};
  Redirections& redirections = process.redirections[&object];
  redirect(redirections, manifest.files, object.origin);
  Strings missing;
  for (const Assembly& assembly : manifest.dependencies) {
    if (assembly.name.empty() || lowercase(assembly.publisher) == kKeyOfWindows ||
        use_shared(process, assembly, redirections) ||
        use_private(process.system, object.origin, assembly.name, redirections))
      continue;
    // Its DLL is the better name for what is lacking.
    const Strings libraries = libraries_of_visual_cpp(lowercase(assembly.name));
    redirect(redirections, libraries, "");
    const auto is_of_it = [&](std::string_view need) { return has(libraries, dll_key(need)); };
    if (std::ranges::none_of(object.binary->needs(), is_of_it))
      missing.push_back(libraries.empty() ? assembly.name : libraries[0]);
  }
  for (const std::string& name : missing) redirections.emplace(dll_key(name), "");
  return missing;
}

}  // namespace ldwhy
