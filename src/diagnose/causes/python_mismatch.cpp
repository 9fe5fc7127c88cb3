#include "diagnose/causes/causes.hpp"
#include "findings/facts/python.hpp"
#include "findings/facts/windows.hpp"
#include "findings/facts/windows_python.hpp"
#include "python/environment.hpp"
#include "python/modules.hpp"
#include "python/package_tool.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

Finding about_file(const FileTree& files, const std::string& path, Fact message) {
  return {.cause = Cause::PythonMismatch,
          .message = std::move(message),
          .object = files.shown(path),
          .chain = {files.shown(path)},
          .root = files.canonical(path)};
}

Remedy for_interpreter(const Inquiry& inquiry, const std::string& path, const std::string& interpreter) {
  const Owner package = inquiry.inventory.owners.of(path, false);
  if (!package || interpreter.empty()) return remedy::rebuild_for_python(path, inquiry.shown(interpreter));
  const TargetSystem& system = inquiry.inventory.system;
  const bool is_python = base_name(interpreter).starts_with("py");  // Rather than a program that embeds it.
  const PackageTool tool = is_python ? PackageTool(system, *package, environment_named(system, interpreter))
                                     : PackageTool(system, *package);
  return remedy::install_for_python(package).run(tool.reinstall());
}

// Absent unless the program is Python, or embeds it. A log is taken to be from one that is.
struct Interpreter {
  std::string program{};
  File runtime{std::string()};
  std::string version{};
};

std::optional<Interpreter> interpreter_of(const Scene& scene) {
  if (scene.is_link) return std::nullopt;
  if (scene.is_from_log) return Interpreter();
  const auto program =
      std::ranges::find_if(scene.present, [](const Source& source) { return source.binary->is_program(); });
  for (const Source& source : scene.present) {
    if (source.standing >= Standing::Visible && is_python_runtime(*source.binary))
      return Interpreter{program == scene.present.end() ? "" : program->path, scene.describe(source.path),
                         python_version_in(base_name(scene.root(source.path)))};
  }
  return std::nullopt;
}

Explanation dll_of_other_python(const Scene& scene, const MissingLibrary& missing) {
  const auto python =
      matches_glob("python[23][0-9]*.dll", lowercase(missing.name)) ? interpreter_of(scene) : std::nullopt;
  if (!python) return std::nullopt;
  Finding finding =
      scene.finding(Cause::PythonMismatch,
                    fact::needs_python_dll(scene.user.path, missing.name, python->version), missing.wants);
  finding.remedies = {for_interpreter(scene, scene.user.path, python->program), remedy::use_python({})};
  return finding;
}

}  // namespace

Finding wrong_python_tag(const Inventory& inventory, const std::string& path, const PythonEnvironment& python,
                         std::string_view wanted_suffix) {
  const Inquiry inquiry(inventory, Depth::Scan);
  const ModuleFile file(path);
  const bool is_of_kind = !file.version().empty() && file.release() != python.release();
  const Fact built_for = fact::python_release(is_of_kind ? file.version() : "", file.tag);
  Finding finding = about_file(inquiry.files, path,
                               fact::built_for_python(path, built_for, python.version, python.is_pypy));
  finding.loader_error =
      format("ModuleNotFoundError: No module named '{}'", imported_name(inquiry.files, path));
  finding.evidence = {
      fact::has_python_tag(file.tag, inquiry.shown(python.interpreter), file.module, wanted_suffix)};
  finding.remedies = {for_interpreter(inquiry, path, python.interpreter), remedy::use_python(built_for)};
  if (const Owner package = inquiry.owner(path)) finding.root = format("{} {}", package->manifest, file.tag);
  return finding;
}

Finding wrong_python_dll(const Inventory& inventory, const std::string& path, const PythonEnvironment& python,
                         std::string_view library) {
  const Inquiry inquiry(inventory, Depth::Scan);
  Finding finding =
      about_file(inquiry.files, path, fact::conflicts_with_python(path, library, python.version));
  finding.loader_error =
      format("ImportError: Module use of {} conflicts with this version of Python.", library);
  finding.evidence = {fact::refuses_other_dll()};
  finding.remedies = {for_interpreter(inquiry, path, python.interpreter),
                      remedy::use_python(fact::python_release(python_version_in(library), ""))};
  if (const Owner package = inquiry.owner(path)) finding.root = format("{} {}", package->manifest, library);
  return finding;
}

Finding built_for_gil(const Inventory& inventory, const std::string& path, const PythonEnvironment& python) {
  const Inquiry inquiry(inventory, Depth::Scan);
  Finding finding = about_file(inquiry.files, path, fact::needs_gil(path, python.version));
  finding.evidence = {fact::has_old_object_header(ModuleFile(path).is_tagged())};
  finding.remedies = {for_interpreter(inquiry, path, python.interpreter), remedy::use_python_with_gil()};
  if (const Owner package = inquiry.owner(path)) finding.root = package->manifest + " gil";
  return finding;
}

Finding wrong_init_function(const Inventory& inventory, const std::string& path) {
  const std::string module = imported_name(inventory.system.files, path);
  const auto offered = init_functions_of(inventory.system.open_named(path));
  Finding finding = about_file(inventory.system.files, path, fact::lacks_init_function(path, module));
  finding.root += " init";
  finding.loader_error =
      format("ImportError: dynamic module does not define module export function (PyInit_{})", module);
  finding.evidence = {fact::has_init_functions({offered.begin(), offered.end()})};
  if (offered.empty()) {
    finding.remedies = {remedy::define_init_function(module), remedy::open_with_ctypes()};
  } else {
    const std::string_view built_as = offered[0].substr(offered[0].find('_') + 1);
    finding.remedies = {
        remedy::rename_module(module),
        remedy::rename_file(built_as, base_name(path).substr(ModuleFile(path).module.size()))};
  }
  return finding;
}

Explanation python_mismatch(const Scene& scene, const Wants& wants) {
  const Wants of_python = those_where(wants, [](const Want& want) { return is_python_api(want.name()); });
  const auto python = of_python.empty() ? std::nullopt : interpreter_of(scene);
  if (!python) return std::nullopt;
  Finding finding = scene.finding(Cause::PythonMismatch,
                                  fact::for_other_python(scene.user.path, python->version), of_python);
  finding.add(fact::python_lacks(python->runtime, mention(of_python)));
  finding.remedies = {for_interpreter(scene, scene.user.path, python->program), remedy::use_python({})};
  if (scene.is_from_log) finding.add(remedy::load_python_globally());
  return finding;
}

Explanation library_of_other_python(const Scene& scene, const MissingLibrary& missing) {
  if (scene.is_on_windows) return dll_of_other_python(scene, missing);
  const auto python = starts_with_any(base_name(missing.name), {"libpython", "libpypy"})
                          ? interpreter_of(scene)
                          : std::nullopt;
  if (!python) return std::nullopt;
  const bool is_same_release = !scene.is_from_log && python_version_in(missing.name) == python->version;
  Finding finding = scene.finding(Cause::PythonMismatch, fact::needs_libpython(scene.user.path, missing.name),
                                  missing.wants);
  if (!scene.is_from_log) finding.add(fact::python_is(python->runtime, python->version, is_same_release));
  if (!is_same_release) finding.add(for_interpreter(scene, scene.user.path, python->program));
  finding.add(remedy::link_without_libpython(scene.user.path));
  if (scene.is_from_log) finding.add(remedy::use_python({}));
  if (is_same_release) scene.drop(finding, missing);
  return finding;
}

}  // namespace ldwhy
