#include "diagnose/causes/causes.hpp"
#include "diagnose/hosts/rules.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"

// Which Python a library is for, and whether that Python would import it.
namespace ldwhy {
namespace {

const PythonEnvironment kNoEnvironment;

// An activated environment is what the user will import the file in, whichever Python it was built for. The
// system's own modules are no business of that.
const PythonEnvironment* activated_python(const Subject& subject) {
  const Variables& variables = subject.knowledge.system.settings.variables;
  if ((variables.get("VIRTUAL_ENV").empty() && variables.get("CONDA_PREFIX").empty()) ||
      starts_with_any(subject.files().canonical(subject.path), {"/usr/lib", "/usr/local/lib", "/usr/share/"}))
    return nullptr;
  const auto& active = subject.knowledge.active_python("");
  return active && is_activated(subject.knowledge.system, *active) ? &*active : nullptr;
}

// One in its own environment, or else the nearest that the user has.
const PythonEnvironment* find_python(const Subject& subject) {
  const HostKnowledge& knowledge = subject.knowledge;
  if (knowledge.named_python) return &*knowledge.named_python;
  const auto& own = subject.place().environment;
  if (knowledge.settings.judges_package || (own && !own->interpreter.empty())) return own ? &*own : nullptr;
  const bool has_own_release = own && !own->version.empty();
  const PythonEnvironment* python = has_own_release ? nullptr : activated_python(subject);
  if (!python) {
    const auto& active =
        knowledge.active_python(has_own_release ? own->release() : ModuleFile(subject.path).release());
    if (!active) return own ? &*own : nullptr;
    python = &*active;
  }
  const Binary& interpreter = knowledge.system.open_named(python->interpreter);
  return interpreter.fits_with(subject.binary) && linked_libc(subject.binary) != Libc::Musl ? python
                                                                                            : nullptr;
}

void assume_interpreter(const Subject& subject) {
  subject.plan.absences.interpreter = true;
  // Every build of CPython has these.
  for (const char* name : {"libm.so.6", "libpthread.so.0", "libdl.so.2", "libutil.so.1"}) {
    if (subject.knowledge.system.has_glibc_library(subject.binary, name))
      subject.open_first({.name = name, .global = true});
  }
}

void choose_interpreter(Subject& subject) {
  const PythonEnvironment* found = find_python(subject);
  judge_in(subject, found ? *found : kNoEnvironment);
}

bool is_imported_by_package(const Subject& subject) {
  const FileTree& files = subject.files();
  const PythonImports& imports = subject.knowledge.imports;
  // Following all that a framework imports takes a second, and looking for a word in one package does not.
  const auto names_it = [&](const std::string& source) {
    return imports.may_import(*subject.python, source, subject.path);
  };
  if (ModuleFile(subject.path).module != "__init__" &&
      std::ranges::none_of(imports.sources_around(subject.path), names_it))
    return false;
  return std::ranges::any_of(
      imports.steps_around(*subject.python, subject.path),
      [&](const ImportStep& step) { return step.is_module && files.is_same_file(step.path, subject.path); });
}

}  // namespace

bool check_tag(const Subject& subject) {
  const HostKnowledge& knowledge = subject.knowledge;
  const PythonEnvironment& python = *subject.python;
  const ModuleFit fit = fit_of_module(knowledge.system, python, subject.path);
  if (fit == ModuleFit::Crashes)
    subject.plan.findings.push_back(built_for_gil(knowledge.inventory, subject.path, python));
  if (fit == ModuleFit::Overlooks) {
    subject.plan.findings.push_back(wrong_python_tag(knowledge.inventory, subject.path, python,
                                                     extension_suffixes(knowledge.system, python)[0]));
  }
  return fit == ModuleFit::Imports;
}

void judge_in(Subject& subject, const PythonEnvironment& python) {
  subject.python = &python;
  if (python.interpreter.empty() || !check_tag(subject)) return assume_interpreter(subject);
  subject.plan.scenario.program = python.interpreter;
  subject.assume(fact::judged_in_interpreter(subject.files().shown(python.interpreter)));
}

void begin_with_python(Subject& subject) {
  if (!subject.place().import_root.empty() || subject.knowledge.named_python || subject.is_extension())
    choose_interpreter(subject);
}

bool use_interpreter(Subject& subject, const Lack& lack) {
  if (subject.python || !subject.plan.scenario.program.empty()) return false;
  const auto& environment = subject.place().environment;
  // The pieces of a conda package count on the maths library of the process that they are made for.
  const bool is_piece = environment && !environment->interpreter.empty() &&
                        !subject.plan.scenario.openings.back().companions.empty();
  if (!is_piece && std::ranges::none_of(lack.symbols,
                                        [](const Fault* fault) { return is_python_api(fault->symbol.text); }))
    return false;
  choose_interpreter(subject);
  return true;
}

void check_module_name(const Subject& subject) {
  const ModuleFile file(subject.path);
  if (!has_module_ending(subject.path) || subject.is_extension() || is_python_runtime(subject.binary)) return;
  // Such a file may be meant for ctypes or for a framework, so it is at fault only if something imports it.
  if (file.module.starts_with("lib") && file.tag.empty()) return;
  const FileTree& files = subject.files();
  const bool is_imported = is_imported_by_package(subject);
  const std::string& root = subject.place().import_root;
  const bool stands_alone = root.empty() || files.is_same_file(root, std::string(directory_of(subject.path)));
  const bool has_other_name = !init_functions_of(subject.binary).empty();
  if (!is_imported && !(has_other_name && (stands_alone || subject.depth == Depth::Full))) return;
  Finding finding = wrong_init_function(subject.knowledge.inventory, subject.path);
  if (!is_imported && !stands_alone) finding.severity = Severity::Warning;
  subject.plan.findings.push_back(std::move(finding));
}

}  // namespace ldwhy
