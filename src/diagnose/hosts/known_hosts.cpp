#include <ranges>

#include "diagnose/hosts/rules.hpp"
#include "diagnose/surroundings.hpp"
#include "files/glob.hpp"
#include "findings/facts/plugins.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// Plugins whose entry point tells their host.
namespace ldwhy {
namespace {

const HostRelease& release_of(const Subject& subject, const PluginHost& host, const std::string& program) {
  return subject.knowledge.host_releases.get(format("{}/{}", host.name, program), [&] {
    for (const Supplier& file :
         host.mark == ReleaseMark::None ? Suppliers() : subject.knowledge.loaded_with(program, "")) {
      if (HostRelease release = release_of_host(host.mark, *file.binary)) return release;
    }
    return HostRelease();
  });
}

// The 3.1 of ruby/3.1.0/x.so, and the 5.1 of liblua5.1-x.so. Only languages file their modules so.
std::string language_release_in(const PluginHost& host, std::string_view step, bool is_by_itself) {
  const size_t name = step.find(host.program);
  if (name != std::string_view::npos) step.remove_prefix(name + host.program.size());
  const auto numbers = split(step.substr(0, step.find_first_not_of("0123456789.")), ".");
  const bool is_plausible = numbers.size() > 1 && !numbers[1].empty() &&
                            matches_glob(host.mark == ReleaseMark::Ruby ? "[2-4]" : "5", numbers[0]);
  return is_plausible && (is_by_itself || name != std::string_view::npos)
             ? format("{}.{}", numbers[0], numbers[1])
             : "";
}

// The release that the plugin's place is for, by the innermost step of its path that names one.
std::string release_of_place(const Subject& subject, const PluginHost& host, const Strings& known) {
  constexpr size_t kNearSteps = 4;
  const bool is_language = has(std::array{ReleaseMark::Lua, ReleaseMark::Perl, ReleaseMark::Ruby}, host.mark);
  const std::string path = subject.files().canonical(subject.path);
  const auto steps = tokens(path, "/");
  for (size_t i = steps.size(), depth = 0; i-- > 0; ++depth) {
    if (is_language) {
      const bool is_filed =
          depth == 1 || (i > 0 && (contains(steps[i - 1], host.program) || steps[i - 1] == "gems"));
      if (std::string release = language_release_in(host, steps[i], is_filed); !release.empty())
        return release;
    } else if (depth < kNearSteps) {
      for (const std::string& release : known) {
        if (matches_any_glob(replace_all("% %.[0-9s]* *[!0-9.]% *[!0-9.]%[!0-9]*", "%", release), steps[i]))
          return release;
      }
    }
  }
  return "";
}

size_t count_supplied(const Subject& subject, const std::string& program) {
  const Suppliers& files = subject.knowledge.loaded_with(program, "");
  size_t count = 0;
  subject.binary.for_each_import([&](const Import& symbol) {
    count +=
        std::ranges::any_of(files, [&](const Supplier& file) { return exports(*file.binary, symbol.name); });
  });
  return count;
}

// Empty if the host, or the release of it that the plugin's place is for, is not here.
std::string choose_program(Subject& subject, const PluginHost& host) {
  std::vector<HostProgram> programs = programs_of_host(subject, host);
  std::erase_if(programs, [&](const HostProgram& program) {
    return !subject.knowledge.system.open_named(program.path).fits_with(subject.binary);
  });
  const auto release = [&](const HostProgram& program) -> const HostRelease& {
    return release_of(subject, host, program.path);
  };
  subject.release = release_built_for(host.mark, subject.binary);
  Strings known;
  for (const HostProgram& program : programs) {
    if (release(program)) add_once(known, release(program).number);
  }
  if (subject.release) add_once(known, subject.release.number);
  const std::string place = release_of_place(subject, host, known);
  const size_t passed_over = std::erase_if(programs, [&](const HostProgram& program) {
    return place.empty() || !release(program)
               ? is_for_another_release(subject.files(), program.path, subject.path)
               : release(program).number != place;
  });
  if (programs.empty()) {
    subject.is_for_absent_release = passed_over > 0;
    if (!subject.release) subject.release.number = place;
    return "";
  }
  const auto merit = [&](const HostProgram& program) {
    return std::tuple(program.is_preferred, takes_plugin(host.mark, release(program), subject.release),
                      host.has_variants ? count_supplied(subject, program.path) : 0);
  };
  const HostProgram& best = *std::ranges::max_element(programs, {}, merit);
  // Of a host that comes in variants, a scan meets the plugins of those that are not installed.
  if (host.has_variants && subject.depth == Depth::Scan && place.empty()) {
    const Suppliers& files = subject.knowledge.loaded_with(best.path, "");
    subject.is_for_absent_release = has_import(subject.binary, [&](const Import& symbol) {
      return !symbol.is_weak && symbol.version.empty() &&
             (host.has_open_api || is_of_api(host, symbol.name)) &&
             std::ranges::none_of(files,
                                  [&](const Supplier& file) { return exports(*file.binary, symbol.name); });
    });
  }
  return subject.is_for_absent_release ? "" : best.path;
}

Strings cores_below(const Subject& subject, const PluginHost& host, const std::string& prefix) {
  Strings cores;
  for (const std::string_view pattern : tokens(host.core))
    append(cores, matching_paths(subject.files(), prefix, pattern));
  return cores;
}

// A toolkit has no program of its own: the application in whose tree the plugin lies has loaded it.
std::string core_in_own_tree(const Subject& subject, const PluginHost& host) {
  for (std::string folder = subject.files().real_folder_of(subject.path);
       !is_common_ground(folder, subject.knowledge.system); folder = std::string(directory_of(folder))) {
    for (std::string& core : cores_below(subject, host, folder)) {
      if (subject.binary.depends_on(base_name(core))) return std::move(core);
    }
  }
  return "";
}

void forget_python(Subject& subject) {
  subject.python = nullptr;
  subject.plan = {.scenario = {.openings = {subject.plan.scenario.openings.back()}}};
  subject.plan.scenario.openings.back().companions.clear();
}

void judge_as_plugin(Subject& subject, const PluginEntry& entry) {
  const PluginHost& host = *entry.host;
  if (subject.python) forget_python(subject);
  Scenario& scenario = subject.plan.scenario;
  subject.plan.host = &host;
  if (host.programs.empty()) {
    if (const std::string core = core_in_own_tree(subject, host); !core.empty()) {
      subject.open_first({.name = core, .global = true});
      subject.assume(fact::judged_in_known_host(host.name, subject.files().shown(core), !entry.name.empty()));
    }
    return;
  }
  scenario.program = choose_program(subject, host);
  if (scenario.program.empty()) return;
  const std::string prefix = prefix_of_program(subject.files(), scenario.program);
  if (const Strings cores = cores_below(subject, host, prefix); !cores.empty()) {
    // Its launcher has the loader find that.
    scenario.substitutes.emplace(base_name(cores[0]), cores[0]);
    if (cores[0] != subject.files().canonical(subject.path))
      subject.open_first({.name = cores[0], .global = true});
  }
  scenario.openings.back().lazy =
      host.binding == BindTime::Lazy || (host.binding == BindTime::ByBuild && prefix != "/usr");
  subject.assume(
      fact::judged_in_known_host(host.name, subject.files().shown(scenario.program), !entry.name.empty()));
}

const PluginEntry& entry_of(Subject& subject) {
  if (!subject.entry) subject.entry = find_plugin_entry(subject.binary, subject.path);
  return *subject.entry;
}

bool lacks_part_of(const PluginHost& host, const Lack& lack) {
  return std::ranges::any_of(lack.symbols,
                             [&](const Fault* fault) { return is_of_api(host, fault->symbol.text); }) ||
         std::ranges::any_of(lack.libraries, [&](const Request* request) {
           return matches_any_glob(host.libraries, request->name);
         });
}

// A piece of a runtime, such as the JDK's libjimage.so, has no entry point.
const PluginHost* host_around(const Subject& subject, const Lack& lack) {
  for (const PluginHost& host : kPluginHosts) {
    if (host.core.empty() || !lacks_part_of(host, lack)) continue;
    for (const HostProgram& program : programs_of_host(subject, host)) {
      const std::string prefix = prefix_of_program(subject.files(), program.path);
      if (is_within(subject.files().canonical(subject.path), prefix) &&
          !cores_below(subject, host, prefix).empty())
        return &host;
    }
  }
  return nullptr;
}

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
    return scenario.openings.size() > 1 ? Strings{std::string(directory_of(scenario.openings[0].name))}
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

void begin_with_known_host(Subject& subject) {
  // Such a library is for linking, and its exports are not worth reading while it lacks nothing.
  if (matches_glob("lib*.so.*", base_name(subject.path))) return;
  // The static symbol table is too large to read for every file of a scan.
  if (entry_of(subject).name.empty() && subject.depth == Depth::Full) check_hidden_entry(subject);
  const PluginEntry& entry = entry_of(subject);
  // Many a library has a binding for some language built in.
  if (entry.host && !(entry.is_common && base_name(subject.path).starts_with("lib")))
    judge_as_plugin(subject, entry);
}

bool use_known_host(Subject& subject, const Lack& lack) {
  if (subject.plan.host || subject.is_extension()) return false;
  PluginEntry entry = entry_of(subject);
  if (!entry.host) entry.host = host_around(subject, lack);
  if (const PluginHost* host = entry.host || subject.python ? nullptr : host_of_users(subject);
      host && lacks_part_of(*host, lack))
    entry.host = host;
  if (!entry.host || (subject.python && !entry.host->has_open_api && !lacks_part_of(*entry.host, lack)))
    return false;
  judge_as_plugin(subject, entry);
  return true;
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

bool trust_absent_host(Subject& subject, const Lack& lack) {
  const PluginHost* host = subject.plan.host;
  if (!host) return false;
  const bool is_absent = subject.plan.scenario.program.empty();
  // Another program may have this host built in, as irssi has Perl, and is then the one that counts.
  const std::string other = is_absent ? "" : best_host(subject, lack, related_programs(subject));
  if (!is_absent && (other.empty() || plugin_host_run_as(other) == host)) return false;
  Absences& absences = subject.plan.absences;
  const size_t before = absences.symbols.size() + absences.libraries.size();
  for (const Fault* fault : lack.symbols) {
    const auto defines_it = [&](const Supplier& file) {
      return lack.process.would_bind(*file.binary, *fault).has_value();
    };
    if (is_absent ? is_of_api(*host, fault->symbol.text) ||
                        (host->has_open_api && fault->stated_version.name.empty())
                  : std::ranges::any_of(subject.knowledge.loaded_with(other, ""), defines_it))
      absences.symbols.emplace(fault->symbol.text);
  }
  const auto note = [&](size_t symbols) {
    return is_absent ? fact::judged_without_host(
                           host->name, subject.release ? release_as_written(host->mark, subject.release) : "",
                           symbols)
                     : fact::judged_as_plugin(subject.files().shown(other), true);
  };
  for (const Request* request : lack.libraries) {
    if (is_absent && !host->programs.empty() && matches_any_glob(host->libraries, request->name))
      absences.libraries.emplace(request->name, note(0));
  }
  if (before == absences.symbols.size() + absences.libraries.size()) return false;
  if (!absences.symbols.empty()) subject.assume(note(absences.symbols.size()));
  return true;
}

}  // namespace ldwhy
