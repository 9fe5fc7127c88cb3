#include "diagnose/hosts/rules.hpp"
#include "diagnose/surroundings.hpp"
#include "knowledge/file_names.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// The hosts of plugins outside Python.
namespace ldwhy {
namespace {

// perl for perl5, postgres for postgresql, packagekitd for packagekit-backend.
bool is_namesake(std::string_view program, std::string_view folder) {
  constexpr size_t kShortestPrefix = 5;
  if (program.empty() || folder.empty() || program[0] != folder[0]) return false;
  program = without_release(program);
  folder = without_release(folder);
  const size_t common = std::min(program.size(), folder.size());
  const size_t difference = std::max(program.size(), folder.size()) - common;
  return common > 0 && program.substr(0, common) == folder.substr(0, common) &&
         (difference == 0 || (common >= kShortestPrefix && difference <= 2));
}

// The bin folders of the prefixes above the plugin, and then the system's.
Strings program_folders(const Subject& subject) {
  Strings folders;
  for (std::string folder = subject.files().canonical(subject.path); folder.size() > 1;
       folder = std::string(directory_of(folder))) {
    if (!base_name(folder).starts_with("lib")) continue;
    for (const char* name : {"bin", "sbin"})
      add_once(folders, subject.files().canonical(join_path(directory_of(folder), name)));
  }
  // What conda installs is built for conda's programs.
  const auto& environment = subject.place().environment;
  if (environment && environment->kind == PythonEnvironment::Kind::Conda) return folders;
  for (const char* folder : kProgramFolders) add_once(folders, subject.files().canonical(folder));
  return folders;
}

Strings find_related_programs(const Subject& subject) {
  const Strings homes = private_folders_above(subject.files(), subject.path);
  Strings names;
  Strings programs;
  for (const std::string& home : homes) {
    names.emplace_back(base_name(home));
    for (const std::string& folder : {home, join_path(home, "bin")}) {
      for (const Supplier& program : subject.knowledge.programs_in(folder)) programs.push_back(program.path);
    }
  }
  for (const PluginHost& host : kPluginHosts) {
    if (!host.index_file.empty() &&
        subject.files().exists(join_path(directory_of(subject.path), host.index_file)))
      names.emplace_back(host.program);
  }
  if (names.empty()) return programs;
  // Where the product has a program of its own, another of that name is of another installation.
  Strings own;
  for (const std::string& program : programs) add_once(own, without_release(base_name(program)));
  for (const std::string& folder : program_folders(subject)) {
    for (const DirectoryEntry& entry : subject.knowledge.system.files.entries(folder).or_empty()) {
      const auto is_named_for_it = [&](const std::string& name) { return is_namesake(entry.name, name); };
      if (std::ranges::any_of(names, is_named_for_it) && !has(own, without_release(entry.name)))
        programs.push_back(join_path(folder, entry.name));
    }
  }
  return programs;
}

Suppliers copies_of(const Family::Members& members) {
  Suppliers files;
  for (const Supplier* member : members) files.push_back(*member);
  return files;
}

// A program exports functions of its own only for the sake of plugins.
bool exports_some_function(const Lack& lack, const Binary& program) {
  return std::ranges::any_of(lack.symbols, [&](const Fault* fault) {
    const auto definition = lack.process.would_bind(program, *fault);
    return definition && definition->is_function && !definition->is_weak;
  });
}

// Some programs export a library that is linked into them, as node does zlib; that makes them no host.
bool is_some_librarys_job(const Subject& subject, const Lack& lack) {
  const Surroundings surroundings(subject.knowledge.inventory, lack.process,
                                  {std::string(directory_of(subject.path))});
  return std::ranges::any_of(surroundings.defining(lack.symbol_names()), [&](const NearbyFile& library) {
    return 2 * lack.supplied_by(*library.binary) > lack.symbols.size();
  });
}

// A shell or an interpreter that happens to be installed in the same prefix.
bool is_general_tool(const Subject& subject, const Supplier& program) {
  constexpr size_t kMostProgramsOfOneProduct = 20;
  const std::string folder(directory_of(program.path));
  if (base_name(folder) != "bin") return false;
  return subject.knowledge.programs_in(folder).size() > kMostProgramsOfOneProduct ||
         subject.files().exists(join_path(directory_of(folder), "conda-meta")) ||
         std::ranges::any_of(kProgramFolders, [&](const char* system_folder) {
           return subject.files().exists(join_path(system_folder, base_name(program.path)));
         });
}

Strings exporting_programs(const Subject& subject, const Lack& lack) {
  Strings programs;
  Strings nearer_names;
  const auto add_from = [&](const Suppliers& files, bool is_near) {
    Strings names;
    for (const Supplier& file : files) {
      if (!file.binary->is_program()) continue;
      // The nearest of a name is the one that would open it.
      if (has(nearer_names, names.emplace_back(base_name(file.path)))) continue;
      if (exports_some_function(lack, *file.binary) &&
          ((is_near && !is_general_tool(subject, file)) || is_tied_to_plugin(subject, lack, file)))
        programs.push_back(file.path);
    }
    if (is_near) append(nearer_names, names);
  };
  add_from(copies_of(subject.family().programs()), true);
  // A build tree keeps its plugins beside the program, or one folder down.
  const std::string parent(directory_of(directory_of(subject.files().canonical(subject.path))));
  if (!is_common_ground(parent, subject.knowledge.system))
    add_from(subject.knowledge.programs_in(parent), true);
  if (!programs.empty()) return programs;
  for (const std::string& folder : program_folders(subject)) {
    add_from(subject.knowledge.programs_in(folder), false);
    if (!programs.empty()) return is_some_librarys_job(subject, lack) ? Strings() : programs;
  }
  return {};
}

bool may_have_other_host(const Subject& subject, const Lack& lack) {
  return !subject.python && !subject.is_for_absent_release && subject.plan.scenario.program.empty() &&
         !(lack.symbols.empty() && lack.libraries.empty());
}

}  // namespace

size_t supplied_by_all(const Lack& lack, const Suppliers& files) {
  const auto is_supplied = [&](const Fault* fault) { return lack.is_defined_by(files, *fault); };
  return static_cast<size_t>(
      std::ranges::count_if(lack.symbols, is_supplied) +
      std::ranges::count_if(files, [&](const Supplier& file) { return lack.is_missing(file); }));
}

const Strings& related_programs(const Subject& subject) {
  return subject.knowledge.related_programs.get(directory_of(subject.path),
                                                [&] { return find_related_programs(subject); });
}

std::string best_host(const Subject& subject, const Lack& lack, const Strings& programs) {
  if (programs.empty()) return "";
  const size_t wanted = lack.symbols.size() + lack.libraries.size();
  Suppliers fellows = copies_of(subject.family().offering(lack.library_names(), lack.symbol_names()));
  std::erase_if(fellows, [](const Supplier& file) { return file.binary->is_program(); });
  std::string best;
  size_t most = (std::max<size_t>(wanted - std::min(wanted, supplied_by_all(lack, fellows)), 1) - 1) / 2;
  for (const std::string& program : programs) {
    if (is_for_another_release(subject.files(), program, subject.path)) continue;
    const Suppliers& files = subject.knowledge.loaded_with(program, "");
    if (files.empty() || !files[0].binary->is_program() || !files[0].binary->fits_with(subject.binary))
      continue;
    if (const size_t supplied = supplied_by_all(lack, files); supplied > most) {
      best = program;
      most = supplied;
    }
    if (most == wanted) break;
  }
  return best;
}

bool use_host_program(Subject& subject, const Lack& lack) {
  if (!may_have_other_host(subject, lack)) return false;
  std::string host = best_host(subject, lack, related_programs(subject));
  if (host.empty() && !lack.symbols.empty())
    host = best_host(subject, lack, exporting_programs(subject, lack));

  if (host.empty() || (base_name(subject.path).starts_with("lib") && is_mere_tool(subject, lack, host)))
    return false;
  subject.plan.scenario.program = host;
  subject.assume(fact::judged_as_plugin(subject.files().shown(host), true));
  return true;
}

bool use_host_library(Subject& subject, const Lack& lack) {
  if (!may_have_other_host(subject, lack)) return false;
  const Strings homes = private_folders_above(subject.files(), subject.path);
  if (homes.empty()) return false;
  const std::string folder = format("{}/{}", base_name(directory_of(homes[0])), base_name(homes[0]));
  const Surroundings surroundings(subject.knowledge.inventory, lack.process,
                                  {std::string(directory_of(subject.path))});
  for (const NearbyFile& library : surroundings.defining(lack.symbol_names())) {
    if (lack.process.find_by_binary(*library.binary) || lack.supplied_by(*library.binary) == 0) continue;
    const std::string_view constants = constants_of_opener(*library.binary);
    const bool is_named_for_it = std::ranges::any_of(
        homes, [&](const std::string& home) { return base_name(home) == link_name(*library.path); });
    if (!contains(constants, folder) && !(is_named_for_it && !constants.empty())) continue;
    subject.open_first({.name = *library.path, .global = true});
    subject.assume(fact::judged_as_plugin(*library.path, false));
    return true;
  }
  return false;
}

}  // namespace ldwhy
