#include "inventory/export_index.hpp"
#include "knowledge/file_names.hpp"
#include "loader/simulate.hpp"
#include "python/environment.hpp"
#include "python/modules.hpp"
#include "python/wheel_tags.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

// Which extension modules an interpreter takes.
namespace ldwhy {
namespace {

struct OwnSuffix {
  std::string_view text{};
  std::string_view runtime{};  // The bytes of the file that holds it.
};

OwnSuffix own_suffix(const TargetSystem& system, const PythonEnvironment& python) {
  if (python.interpreter.empty()) return {};
  const std::string start = (python.is_pypy ? ".pypy" : ".cpython-") + replace_all(python.version, ".", "");
  const auto process = simulate(system, {.program = python.interpreter});
  for (const LoadedObject* object : process->load_order) {
    const std::string_view bytes = object->binary->bytes();
    OwnSuffix found;
    for (size_t at = find_bytes(bytes, start); at != std::string_view::npos;
         at = find_bytes(bytes, start, at + 1)) {
      const std::string_view suffix = bytes.substr(at, bytes.find('\0', at) - at);
      if (!suffix.ends_with(".so")) continue;
      // PyPy also holds those of other machines.
      if (!python.is_pypy || contains(suffix, triplet_of(object->binary->machine()))) return {suffix, bytes};
      if (found.text.empty()) found = {suffix, bytes};
    }
    if (!found.text.empty()) return found;
  }
  return {};
}

// Objects have another header without the GIL, and such code counts references in the old one.
bool is_built_for_gil(const ModuleFile& file, const Binary& binary) {
  return !is_free_threaded(binary) &&
         (file.stable_abi() == "abi3" || (file.tag.empty() && imports_any(binary, {"_Py_Dealloc"})));
}

ModuleFit fit_on_windows(const TargetSystem& system, const PythonEnvironment& python,
                         const std::string& path) {
  const ModuleFile file(path);
  const Binary& binary = system.open_named(path);
  if (python.version.empty() || !has_init_function(binary, imported_name(system.files, path)))
    return ModuleFit::Imports;
  const Strings suffixes = extension_suffixes(system, python);
  const std::string own = lowercase(base_name(path).substr(file.module.size()));
  if (has(suffixes, own))
    return python.version.ends_with('t') && binary.depends_on("python3.dll") ? ModuleFit::Crashes
                                                                             : ModuleFit::Imports;
  const std::string stem = join_path(directory_of(path), file.module);
  if (std::ranges::any_of(suffixes,
                          [&](const std::string& suffix) { return system.files.exists(stem + suffix); }))
    return ModuleFit::PrefersTwin;
  // The loader has the better word for another machine, and a DLL may be meant for another way of loading.
  const bool fits = system.open_named(python.interpreter).fits_with(binary);
  return fits && file.is_tagged() ? ModuleFit::Overlooks : ModuleFit::Imports;
}

}  // namespace

Strings extension_suffixes(const TargetSystem& system, const PythonEnvironment& environment) {
  if (environment.is_windows) {
    const Binary* interpreter = system.open(environment.interpreter).or_empty();
    return {format(".cp{}-{}.pyd", replace_all(environment.version, ".", ""),
                   windows_platform_tag(interpreter ? interpreter->machine() : "x86-64")),
            ".pyd"};
  }
  const auto [own, runtime] = own_suffix(system, environment);
  Strings suffixes;
  if (!own.empty()) suffixes.emplace_back(own);
  if (environment.is_pypy) return own.empty() ? Strings{".so"} : suffixes;
  const bool has_abi3t = is_python_from(environment.version, kFirstWithAbi3t);
  const size_t platform = own.find('-', std::string_view(".cpython-").size());
  for (const std::string_view abi : {".abi3", ".abi3t"}) {
    if (abi == ".abi3t" ? !has_abi3t : has_abi3t && environment.version.ends_with('t')) continue;
    // Previews of 3.15 lack these, and a distribution may add them to an older release.
    if (platform != std::string_view::npos) {
      std::string suffix = format("{}{}", abi, own.substr(platform));
      if (contains(runtime, suffix)) suffixes.push_back(std::move(suffix));
    }
    suffixes.push_back(format("{}.so", abi));
  }
  suffixes.emplace_back(".so");
  return suffixes;
}

ModuleFit fit_of_module(const TargetSystem& system, const PythonEnvironment& python,
                        const std::string& path) {
  const ModuleFile file(path);
  const Binary& binary = system.open_named(path);
  const Binary& interpreter = system.open_named(python.interpreter);
  if (python.is_windows) return fit_on_windows(system, python, path);
  const std::string_view triplet = triplet_of(binary.machine());
  if (triplet.empty() || python.version.empty() || !interpreter.fits_with(binary) ||
      !has_init_function(binary, imported_name(system.files, path)))
    return ModuleFit::Imports;
  const bool crashes = python.version.ends_with('t') && is_built_for_gil(file, binary);
  // The usual names need no search through the interpreter's bytes.
  const bool is_usual = file.tag == "abi3" ||
                        (file.tag == format("cpython-{}-{}", replace_all(python.version, ".", ""), triplet) &&
                         linked_libc(interpreter) != Libc::Musl);
  if (!crashes && (!file.is_tagged() || (is_usual && !python.is_pypy))) return ModuleFit::Imports;

  const Strings suffixes = extension_suffixes(system, python);
  const std::string stem = join_path(directory_of(path), file.module);
  const std::string_view own = base_name(path).substr(file.module.size());
  const bool knows_own_tag = ModuleFile(suffixes[0]).is_for_one_interpreter();
  const bool is_seen = has(suffixes, own) || (!knows_own_tag && file.release() == python.release());
  if (is_seen && !crashes) return ModuleFit::Imports;
  const auto first = std::ranges::find_if(
      suffixes, [&](const std::string& suffix) { return system.files.exists(stem + suffix); });
  if (first != suffixes.end() && *first != own) return ModuleFit::PrefersTwin;
  return is_seen ? ModuleFit::Crashes : ModuleFit::Overlooks;
}

}  // namespace ldwhy
