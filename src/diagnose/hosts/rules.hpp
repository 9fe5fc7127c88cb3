#pragma once

#include "diagnose/hosts/knowledge.hpp"
#include "findings/facts/hosts.hpp"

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

  bool is_missing(const Supplier& file) const;
  // How many of the symbols it defines.
  size_t supplied_by(const Binary& binary) const;
};

// Before anything is simulated.
void begin_with_python(Subject& subject);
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
bool use_host_program(Subject& subject, const Lack& lack);
bool use_host_library(Subject& subject, const Lack& lack);
bool trust_absent_requirements(Subject& subject, const Lack& lack);

// Throws the UsageError that says that these libraries may come from requirements that are not here.
[[noreturn]] void refuse_for_absent_holders(const Package& own, const Strings& libraries,
                                            const Strings& absent);

// Those that are taken before the subject is loaded.
std::span<const ImportStep> earlier_steps(const Subject& subject, const PythonEnvironment& python,
                                          const ImportRoute& route);

// By their paths: postgresql/14/bin/postgres for a file in postgresql/13, or lua5.3 for one in lua/5.4.
bool is_for_another_release(const FileTree& files, const std::string& program, const std::string& plugin);
// Whether a program that exports what is lacking, as bash does yyparse, is also the one it was built for.
bool is_tied_to_plugin(const Subject& subject, const Lack& lack, const Supplier& program);
// The name without its release: perl for perl5.36.0.
std::string_view without_release(std::string_view name);

}  // namespace ldwhy
