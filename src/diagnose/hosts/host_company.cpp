#include "diagnose/hosts/rules.hpp"
#include "files/glob.hpp"
#include "findings/facts/plugins.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// What else is in the process of a known host: its own libraries, and other plugins.
namespace ldwhy {
namespace {

// R's start-up script puts the JVM that R was configured with on the library path.
std::string java_folder_of_r(const Subject& subject, const std::string& home) {
  const auto script = subject.files().read(join_path(home, "etc/ldpaths")).or_empty();
  const auto value_of = [&](std::string_view name) {
    const std::string start = format(": ${{{}=", name);
    const size_t at = find_bytes(script.bytes, start);
    const std::string_view rest = at == std::string_view::npos ? "" : script.bytes.substr(at + start.size());
    const std::string_view line = rest.substr(0, rest.find('\n'));
    return line.substr(0, line.rfind('}'));
  };
  const std::string_view chosen = subject.knowledge.system.settings.variables.get("JAVA_HOME");
  return replace_all(value_of("R_JAVA_LD_LIBRARY_PATH"), "${JAVA_HOME}",
                     chosen.empty() ? value_of("JAVA_HOME") : chosen);
}

Strings library_folders_of_host(const Subject& subject) {
  const Scenario& scenario = subject.plan.scenario;
  if (scenario.program.empty())
    return is_absolute(scenario.openings[0].name) && scenario.openings.size() > 1
               ? Strings{std::string(directory_of(scenario.openings[0].name))}
               : Strings();
  const std::string prefix = prefix_of_program(subject.files(), scenario.program);
  Strings folders{join_path(prefix, "lib")};
  for (const std::string& core : cores_below(subject, *subject.plan.host, prefix))
    add_once(folders, directory_of(directory_of(core)));
  if (std::string java = java_folder_of_r(subject, prefix); !java.empty()) folders.push_back(std::move(java));
  return folders;
}

// Those in its own folder, and for a language those of the whole tree of its modules.
Strings sibling_paths(const Subject& subject) {
  const Inventory& inventory = subject.knowledge.inventory;
  const std::string home = subject.files().real_folder_of(subject.path);
  Strings paths;
  const auto add = [&](const std::string& folder, size_t depth) {
    if (const FolderIndex* index = inventory.index(folder, depth)) append(paths, index->libraries);
  };
  add(home, 0);
  const std::string prefix = prefix_of_program(subject.files(), subject.plan.scenario.program);
  for (const std::string_view pattern : tokens(subject.plan.host->module_trees)) {
    for (const std::string& tree : matching_paths(
             subject.files(), has_slash(prefix.substr(1)) && is_within(prefix, "/usr/lib") ? "/usr" : prefix,
             pattern))
      add(tree, FolderIndex::kWholeTree);
  }
  if (const Strings homes = private_folders_above(subject.files(), subject.path);
      !homes.empty() && !subject.plan.host->module_trees.empty())
    add(homes.back(), FolderIndex::kWholeTree);
  return paths;
}

}  // namespace

Strings cores_below(const Subject& subject, const PluginHost& host, const std::string& prefix) {
  Strings cores;
  for (const std::string_view pattern : tokens(host.core))
    append(cores, matching_paths(subject.files(), prefix, pattern));
  return cores;
}

bool use_libraries_of_host(Subject& subject, const Lack& lack) {
  const PluginHost* host = subject.plan.host;
  Strings supplied;
  for (const Request* request : lack.libraries) {
    if (!host || !matches_any_glob(host->libraries, request->name)) continue;
    const std::string path =
        find_in_folders(library_folders_of_host(subject), request->name,
                        [&](const std::string& file) { return subject.files().exists(file); });
    if (!path.empty() && subject.plan.scenario.substitutes.emplace(request->name, path).second)
      supplied.push_back(request->name);
  }
  if (!supplied.empty()) subject.assume(fact::host_loads_library(host->name, supplied));
  return !supplied.empty();
}

bool use_sibling_plugins(Subject& subject, const Lack& lack) {
  const PluginHost* host = subject.plan.host;
  if (!host || !host->shares_symbols || subject.plan.scenario.program.empty() || lack.symbols.empty())
    return false;
  Strings& companions = subject.plan.scenario.openings.back().companions;
  std::optional<Supplier> best;
  size_t most = 0;
  for (const std::string& path : sibling_paths(subject)) {
    const Binary* binary = subject.knowledge.system.open(path).or_empty();
    if (!binary || !binary->is_dynamic() || lack.process.find_by_binary(*binary) || has(companions, path))
      continue;
    if (const size_t supplied = lack.supplied_by(*binary);
        supplied > most && find_plugin_entry(*binary, path).host == host) {
      best = {path, binary};
      most = supplied;
    }
  }
  if (!best) return false;
  companions.push_back(best->path);
  subject.assume(fact::needs_sibling_first(subject.path, best->path, host->name));
  check_module_order(subject, lack, *best);
  return true;
}

}  // namespace ldwhy
