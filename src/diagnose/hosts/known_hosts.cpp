#include "diagnose/hosts/rules.hpp"
#include "diagnose/surroundings.hpp"
#include "findings/facts/plugins.hpp"
#include "support/paths.hpp"

// Plugins whose entry point tells their host.
namespace ldwhy {
namespace {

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
  if (scenario.program.empty()) check_folder_of_release(subject);
  if (subject.is_for_absent_release && subject.depth == Depth::Full &&
      !has(subject.plan.findings, Cause::HostMismatch, &Finding::cause))
    warn_of_other_release(subject);
  if (scenario.program.empty()) {
    // Every one of these hosts is linked to it.
    if (subject.knowledge.system.has_glibc_library(subject.binary, "libm.so.6"))
      subject.open_first({.name = "libm.so.6", .global = true});
    return;
  }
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

// As -fvisibility=hidden leaves it.
bool is_mute_plugin(const Subject& subject) {
  if (base_name(subject.path).starts_with("lib")) return false;
  bool is_mute = true;
  subject.binary.for_each_export([&](const Definition& symbol) {
    is_mute = is_mute &&
              (!symbol.is_function || symbol.is_weak || symbol.name == "_init" || symbol.name == "_fini");
  });
  return is_mute;
}

bool lacks_part_of(const PluginHost& host, const Lack& lack) {
  // A file may lack thousands, and most fail on their first letter.
  std::string initials;
  for (const std::string_view glob : tokens(host.api)) initials += glob[0];
  const bool is_any_initial = initials.find_first_of("*?[") != std::string::npos;
  const auto is_of_host = [&](const Fault* fault) {
    const std::string_view name = fault->symbol.text;
    return (is_any_initial || (!name.empty() && has(initials, name[0]))) && is_of_api(host, name);
  };
  return std::ranges::any_of(lack.symbols, is_of_host) ||
         std::ranges::any_of(lack.libraries, [&](const Request* request) {
           return matches_any_glob(host.libraries, request->name);
         });
}

// A piece of a runtime, such as the JDK's libjimage.so, has no entry point, and may use it only through
// others.
const PluginHost* host_around(const Subject& subject, const Lack& lack) {
  for (const PluginHost& host : kPluginHosts) {
    if (matches_any_glob(host.places, subject.path) && lacks_part_of(host, lack)) return &host;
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

}  // namespace

void begin_with_known_host(Subject& subject) {
  // Such a library is for linking, and its exports are not worth reading while it lacks nothing.
  if (matches_glob("lib*.so.*", base_name(subject.path))) return;
  // The static symbol table is too large to read for every file of a scan.
  if (entry_of(subject).name.empty() && (subject.depth == Depth::Full || is_mute_plugin(subject)))
    check_hidden_entry(subject);
  const PluginEntry& entry = entry_of(subject);
  // Many a library has a binding for some language built in.
  if (entry.host && !(entry.is_common && base_name(subject.path).starts_with("lib")))
    judge_as_plugin(subject, entry);
}

bool use_known_host(Subject& subject, const Lack& lack) {
  if (subject.plan.host || subject.is_extension()) return false;
  PluginEntry entry = entry_of(subject);
  if (!entry.host) entry.host = host_around(subject, lack);
  // Finding its users takes reading the lists of all installed files.
  const auto is_lacked = [&](const PluginHost& host) { return lacks_part_of(host, lack); };
  const bool asks_users = !entry.host && !subject.python && !subject.family().package &&
                          std::ranges::any_of(kPluginHosts, is_lacked);
  if (const PluginHost* host = asks_users ? host_of_users(subject) : nullptr;
      host && lacks_part_of(*host, lack))
    entry.host = host;
  if (!entry.host || (subject.python && !entry.host->has_open_api && !lacks_part_of(*entry.host, lack)))
    return false;
  judge_as_plugin(subject, entry);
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
    if (is_absent ? is_of_api(*host, fault->symbol.text) ||
                        (host->has_open_api && fault->stated_version.name.empty())
                  : lack.is_defined_by(subject.knowledge.loaded_with(other, ""), *fault))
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
