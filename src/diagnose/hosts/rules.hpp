#pragma once

#include "diagnose/hosts/knowledge.hpp"
#include "findings/facts/hosts.hpp"
#include "knowledge/plugin_entries.hpp"

// The rules of docs/hosts.md. Each changes the plan and states its assumption, or returns false.
namespace ldwhy {

// The library whose process is being chosen.
struct Subject {
  const HostKnowledge& knowledge;
  std::string path;
  const Binary& binary;
  Depth depth;
  Plan& plan;
  const PythonEnvironment* python = nullptr;  // Once it is known to be meant for Python.

  // The ways to it that are followed. The first is the import of the package around it.
  std::vector<ImportRoute> routes{{}};
  // One that would supply what it lacks, and merely may be taken.
  std::optional<ImportStep> doubtful_step{};

  std::optional<PluginEntry> entry{};  // Once it has been looked for.
  bool is_for_absent_release = false;  // Of a host that is here in another.
  HostRelease release{};               // Of that host.

  const FileTree& files() const { return knowledge.system.files; }
  const HostKnowledge::Place& place() const { return knowledge.place_of(path); }
  const Family& family() const { return knowledge.family_of(path, binary); }
  bool is_extension() const;
  // Null for a file that belongs to no package of an environment.
  const RequiredPackages* requirements() const;
  // Has the file opened before the subject is.
  void open_first(Opening opening) const;
  void assume(Fact note) const { add_once(plan.assumptions, std::move(note)); }
};

// What its process, as planned so far, lacks.
struct Lack {
  const Process& process;
  std::vector<const Request*> libraries{};
  std::vector<const Fault*> symbols{};

  Strings library_names() const;
  std::vector<HashedName> symbol_names() const;
  bool is_missing(const Supplier& file) const;
  // How many of the symbols it defines.
  size_t supplied_by(const Binary& binary) const;
  bool is_defined_by(const Suppliers& files, const Fault& fault) const;
};

// Before anything is simulated.
void begin_with_python(Subject& subject);
void begin_with_known_host(Subject& subject);
// For a file that the user names, and that is for a release of its host which is not here.
void warn_of_other_release(const Subject& subject);
// Without its host, a plugin is still held against the release that its folder is for.
void check_folder_of_release(const Subject& subject);
// Reports a library that defines an entry point and exports none, and takes it for that host's plugin.
void check_hidden_entry(Subject& subject);
void judge_in(Subject& subject, const PythonEnvironment& python);
// Once the interpreter is chosen. The first returns whether it would open the file.
bool check_tag(const Subject& subject);
void check_module_name(const Subject& subject);

bool use_interpreter(Subject& subject, const Lack& lack);
bool use_earlier_imports(Subject& subject, const Lack& lack);
bool use_required_packages(Subject& subject, const Lack& lack);
bool use_global_preloads(Subject& subject, const Lack& lack);
bool use_loading_source(Subject& subject, const Lack& lack);
bool use_installed_host(Subject& subject, const Lack& lack);
bool use_family_libraries(Subject& subject, const Lack& lack);
bool use_family_symbols(Subject& subject, const Lack& lack);
bool use_known_host(Subject& subject, const Lack& lack);
bool use_libraries_of_host(Subject& subject, const Lack& lack);
bool use_sibling_plugins(Subject& subject, const Lack& lack);
bool trust_absent_host(Subject& subject, const Lack& lack);
bool use_package_libraries(Subject& subject, const Lack& lack);
bool use_package_program(Subject& subject, const Lack& lack);
bool use_package_symbols(Subject& subject, const Lack& lack);
// For the module of a language that a program or plugin of the same package has built in, as mod_perl has
// Perl.
bool trust_outer_host(Subject& subject, const Lack& lack);
bool doubt_unknown_host(Subject& subject, const Lack& lack);
bool use_host_program(Subject& subject, const Lack& lack);
bool use_host_library(Subject& subject, const Lack& lack);
bool trust_absent_requirements(Subject& subject, const Lack& lack);

// Throws the UsageError that says that these libraries may come from requirements that are not here.
[[noreturn]] void refuse_for_absent_holders(const Package& own, const Strings& libraries,
                                            const Strings& absent);

// Those that are taken before the subject is loaded.
std::span<const ImportStep> earlier_steps(const Subject& subject, const PythonEnvironment& python,
                                          const ImportRoute& route);

// Those in the plugin's own tree or prefix, or else the system's, likeliest first.
const std::vector<HostProgram>& programs_of_host(const Subject& subject, const PluginHost& host);
// Empty if the host, or the release of it that the plugin's place is for, is not here.
std::string choose_program(Subject& subject, const PluginHost& host);
const HostRelease& release_of(const Subject& subject, const PluginHost& host, const std::string& program);
// The copies of the host's `core` in an installation.
Strings cores_below(const Subject& subject, const PluginHost& host, const std::string& prefix);
// The folder that holds an installation's bin and lib.
std::string prefix_of_program(const FileTree& files, const std::string& program);
// How many of the symbols and libraries.
size_t supplied_by_all(const Lack& lack, const Suppliers& files);
// Of the programs, the one that supplies the most, if that is most of what no fellow plugin does.
std::string best_host(const Subject& subject, const Lack& lack, const Strings& programs);
// The programs that the plugin's place points to: those of its product, and those that its folders are named
// for.
const Strings& related_programs(const Subject& subject);
// A program of a system package that is linked to its libraries is no host, unless those are all that is
// lacking.
bool is_mere_tool(const Subject& subject, const Lack& lack, const std::string& program);
// The host of the plugins in its package that are linked to the subject, unless a program is too.
const PluginHost* host_of_users(const Subject& subject);
// For the program of a known host: reports the modules that its configuration lists and that are not there.
void check_listed_modules(const Subject& subject);
// For a plugin: reports a line that names it a second time, or with another entry point than it has.
void check_lines_of_module(const Subject& subject);
// Reports a plugin that the host's own list of modules has before the sibling.
void check_module_order(const Subject& subject, const Lack& lack, const Supplier& sibling);

// By their paths: postgresql/14/bin/postgres for a file in postgresql/13, or lua5.3 for one in lua/5.4.
bool is_for_another_release(const FileTree& files, const std::string& program, const std::string& plugin);
// Whether a program that exports what is lacking, as bash does yyparse, is also the one it was built for.
bool is_tied_to_plugin(const Subject& subject, const Lack& lack, const Supplier& program);
// The name without its release: perl for perl5.36.0.
std::string_view without_release(std::string_view name);

}  // namespace ldwhy
