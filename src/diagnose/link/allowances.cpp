#include "diagnose/link/allowances.hpp"

#include "diagnose/hosts/rules.hpp"
#include "findings/facts/links.hpp"
#include "knowledge/runtimes.hpp"
#include "loader/simulate.hpp"
#include "python/environment.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy::linking {
namespace {

using Binaries = std::vector<const Binary*>;

bool is_left_to_program(std::string_view name) {
  const CompilerRuntime* runtime = compiler_runtime_of(name);
  return runtime && runtime->is_left_to_program;
}

// Any program exports what its libraries leave open. Only -rdynamic, which a host needs, exports main too.
bool opens_plugins(const Binary& program) { return exports(program, "main"); }

std::function<bool(std::string_view)> exported_by(std::function<Binaries()> find) {
  return [find = std::move(find), found = std::optional<Binaries>()](std::string_view name) mutable {
    if (!found) found = find();
    return std::ranges::any_of(*found, [&](const Binary* binary) { return exports(*binary, name); });
  };
}

Binaries loaded_by(const Inventory& inventory, const Strings& programs) {
  Binaries binaries;
  for (const std::string& program : programs) {
    const auto process = simulate(inventory.system, {.program = program});
    for (const LoadedObject* object : process->load_order) add_once(binaries, object->binary);
  }
  return binaries;
}

Strings programs_here(const LinkSettings& settings, const PluginHost& host, const Binary& library,
                      const std::string& path) {
  if (!settings.known_hosts) return {};
  Plan plan;
  Strings programs;
  for (const HostProgram& program :
       programs_of_host({*settings.known_hosts, path, library, Depth::Full, plan}, host))
    programs.push_back(program.path);
  return programs;
}

// Its names differ little between machines, so this machine's copy serves a cross build too.
Binaries maths_library(const Inventory& inventory) {
  for (const std::string& folder : inventory.configured_folders()) {
    if (const Binary* binary = inventory.open(join_path(folder, "libm.so.6"))) return {binary};
  }
  const Binary* binary = inventory.open("/usr/lib64/libm.so.6");
  return binary ? Binaries{binary} : Binaries();
}

// That of the release which the module's name asks for, or none.
Binaries python_runtime_for(const Inventory& inventory, const std::string& path) {
  const std::string version = ModuleFile(path).version();
  const auto python = version.empty() ? std::nullopt : active_environment_if_known(inventory.system, version);
  if (!python || python->interpreter.empty() || python->release() != version) return {};
  Binaries binaries = loaded_by(inventory, {python->interpreter});
  std::erase_if(binaries, [](const Binary* binary) { return !is_python_runtime(*binary); });
  return binaries;
}

// Extensions name their own types as Python does. Builds of one release differ in single names and in private
// ones, so a name is taken from Python only if that has none with the same public prefix, such as PyFoo_.
std::function<bool(std::string_view)> supplied_by_python(std::function<Binaries()> find) {
  return [find = std::move(find), runtime = std::optional<Binaries>()](std::string_view name) mutable {
    if (!is_python_api(name)) return false;
    if (name.starts_with("Py_") || !name.starts_with("Py")) return true;
    if (!runtime) runtime = find();
    if (runtime->empty() || exports(*runtime->front(), name)) return true;
    const std::string prefix = std::string(name.substr(0, name.find('_'))) + '_';
    bool has_prefix = false;
    runtime->front()->for_each_export(
        [&](const Definition& symbol) { has_prefix = has_prefix || symbol.name.starts_with(prefix); });
    return has_prefix;
  };
}

const PluginHost* known_host_of(const Inventory& inventory, const Binary& library, const std::string& path) {
  return find_plugin_entry(library, inventory.system.files.absolute(path)).host;
}

}  // namespace

std::vector<Allowance> allowances_for(const Inventory& inventory, const LinkSettings& settings,
                                      const Binary& library, const std::string& path, bool is_sanitized) {
  std::vector<Allowance> all;
  if (!settings.allowed.empty()) {
    all.push_back({"allowed", fact::host_of_allowed_names(), [&settings](std::string_view name) {
                     return std::ranges::any_of(settings.allowed, [&](const std::string& glob) {
                       return matches_glob(glob, name) ||
                              (is_mangled(name) && matches_glob(glob, qualified_name(name)));
                     });
                   }});
  }
  if (is_sanitized) all.push_back({"sanitizer", fact::sanitizer_as_host(), is_left_to_program});
  const auto add_runtime = [&](const std::string& name, const Fact& host,
                               const std::function<bool(std::string_view)>& is_api) {
    // Every one of these hosts is linked to libm.
    auto is_maths =
        exported_by([&] { return settings.is_build_step ? maths_library(inventory) : Binaries(); });
    all.push_back({name, host, [=](std::string_view symbol) { return is_api(symbol) || is_maths(symbol); }});
  };
  if (settings.is_for_python || ModuleFile(path).is_tagged() || !init_functions_of(library).empty())
    add_runtime("Python", fact::python_as_host(),
                supplied_by_python([&, path] { return python_runtime_for(inventory, path); }));
  if (const PluginHost* host = known_host_of(inventory, library, path)) {
    const std::string name(host->name);
    add_runtime(name, fact::host_by_name(name),
                [host](std::string_view symbol) { return is_of_api(*host, symbol); });
    if (host->has_open_api && settings.host.empty()) {
      all.push_back({name + " program", fact::host_by_name(name), exported_by([&, host, path] {
                       return loaded_by(inventory, programs_here(settings, *host, library, path));
                     })});
    }
  }
  if (!settings.host.empty()) {
    all.push_back({settings.host, fact::host_program(settings.host),
                   exported_by([&] { return loaded_by(inventory, {settings.host}); })});
  }
  for (const std::string& other : settings.outputs) {
    const Binary* program = inventory.open(other);
    if (program && program->is_program() && opens_plugins(*program))
      all.push_back({other, fact::host_program(other), exported_by([program] { return Binaries{program}; })});
  }
  return all;
}

const PluginHost* absent_host_of_any_name(const Inventory& inventory, const LinkSettings& settings,
                                          const Binary& library, const std::string& path) {
  const PluginHost* host = settings.host.empty() ? known_host_of(inventory, library, path) : nullptr;
  return host && host->has_open_api && programs_here(settings, *host, library, path).empty() ? host : nullptr;
}

}  // namespace ldwhy::linking
