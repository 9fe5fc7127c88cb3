#include "diagnose/causes/causes.hpp"
#include "diagnose/hosts/rules.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// Which Python a library is for, and whether that Python would import it.
namespace ldwhy {
namespace {

const PythonEnvironment kNoEnvironment;

// One in its own environment, or else the nearest that the user has.
const PythonEnvironment* find_python(const Subject& subject) {
  const HostKnowledge& knowledge = subject.knowledge;
  if (knowledge.named_python) return &*knowledge.named_python;
  const auto& own = subject.place().environment;
  if (knowledge.settings.judges_package || (own && !own->interpreter.empty())) return own ? &*own : nullptr;
  const ModuleFile file(subject.path);
  if (file.tag.starts_with("pypy")) return nullptr;
  const std::string version = own && !own->version.empty() ? own->version : file.version();
  const auto& active = knowledge.active_python(version);
  if (!active) return own ? &*own : nullptr;
  const Binary& interpreter = knowledge.system.open_named(active->interpreter);
  return interpreter.fits_with(subject.binary) && linked_libc(subject.binary) != Libc::Musl ? &*active
                                                                                            : nullptr;
}

bool has_twin_for(const Subject& subject, const Strings& suffixes) {
  const std::string stem = join_path(directory_of(subject.path), ModuleFile(subject.path).module);
  return std::ranges::any_of(
      suffixes, [&](const std::string& suffix) { return subject.files().exists(stem + suffix); });
}

// Returns whether the interpreter would look at a file of this name.
bool check_tag(const Subject& subject) {
  const ModuleFile file(subject.path);
  const PythonEnvironment& python = *subject.python;
  const std::string_view triplet = triplet_of(subject.binary.machine());
  if (!file.is_for_one_interpreter() || triplet.empty() || python.version.empty() || !subject.is_extension())
    return true;
  const Binary& interpreter = subject.knowledge.system.open_named(python.interpreter);
  // The usual name needs no search through the interpreter's bytes.
  const bool is_usual = file.tag == format("cpython-{}-{}", replace_all(python.version, ".", ""), triplet) &&
                        linked_libc(interpreter) != Libc::Musl;
  if (is_usual || !interpreter.fits_with(subject.binary)) return true;
  const auto suffixes = extension_suffixes(subject.knowledge.system, python);
  const bool knows_own_tag = suffixes[0].starts_with(".cpython");
  if (knows_own_tag ? has(suffixes, format(".{}.so", file.tag)) : file.version() == python.version)
    return true;
  if (!has_twin_for(subject, suffixes))
    subject.plan.findings.push_back(
        wrong_python_tag(subject.knowledge.inventory, subject.path, python, suffixes[0]));
  return false;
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
  subject.python = found ? found : &kNoEnvironment;
  if (subject.python->interpreter.empty() || !check_tag(subject)) return assume_interpreter(subject);
  subject.plan.scenario.program = subject.python->interpreter;
  subject.assume(fact::judged_in_interpreter(subject.files().shown(subject.python->interpreter)));
}

}  // namespace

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
  if (!subject.path.ends_with(".so") || subject.is_extension() || is_python_runtime(subject.binary)) return;
  // Such a file may be meant for ctypes or for a framework, so it is at fault only if something imports it.
  if (file.module.starts_with("lib") && file.tag.empty()) return;
  const FileTree& files = subject.files();
  const auto& steps = subject.knowledge.imports.steps_around(*subject.python, subject.path);
  const bool is_imported = std::ranges::any_of(steps, [&](const ImportStep& step) {
    return step.is_module && files.is_same_file(step.path, subject.path);
  });
  const std::string& root = subject.place().import_root;
  const bool stands_alone = root.empty() || files.is_same_file(root, std::string(directory_of(subject.path)));
  const bool has_other_name = !init_functions_of(subject.binary).empty();
  if (!is_imported && !(has_other_name && (stands_alone || subject.depth == Depth::Full))) return;
  Finding finding = wrong_init_function(subject.knowledge.inventory, subject.path);
  if (!is_imported && !stands_alone) finding.severity = Severity::Warning;
  subject.plan.findings.push_back(std::move(finding));
}

}  // namespace ldwhy
