#include "diagnose/causes/python_mismatch.hpp"

#include "diagnose/causes/causes.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

Finding about_file(const Inventory& inventory, const std::string& path, std::string message) {
  const FileTree& files = inventory.system.files;
  return {.cause = Cause::PythonMismatch,
          .message = std::move(message),
          .object = files.shown(path),
          .chain = {files.shown(path)},
          .root = files.canonical(path)};
}

std::vector<Fix> rebuild_fixes(const Inventory& inventory, const std::string& path,
                               const std::string& interpreter) {
  const std::string python = inventory.system.files.shown(interpreter);
  const auto& owners = inventory.owners.in_environment(path);
  if (owners.empty()) return {{format("rebuild {} with {} and its headers", base_name(path), python)}};
  const Package& package = owners.front();
  const std::string prefix = package.manager == Package::Manager::Pip ? shell_quoted(python) + " -m " : "";
  return {{format("install a build of {} for this interpreter", package.name),
           prefix + package.reinstall_command()}};
}

// Null unless the program is Python, or embeds it.
const LoadedObject* python_runtime_of(const Process& process) {
  const auto found = std::ranges::find_if(
      process.global_scope, [](const LoadedObject* object) { return is_python_runtime(image_of(*object)); });
  return found == process.global_scope.end() ? nullptr : *found;
}

std::string version_of(const Inquiry& inquiry, const LoadedObject& runtime) {
  return python_version_in(base_name(inquiry.files.canonical(runtime.path)));
}

}  // namespace

Finding wrong_python_tag(const Inventory& inventory, const std::string& path, const PythonEnvironment& python,
                         std::string_view wanted_suffix) {
  const ModuleFile file(path);
  const std::string built_for = file.version().empty() || file.version() == python.version
                                    ? std::string(file.tag)
                                    : "Python " + file.version();
  Finding finding = about_file(
      inventory, path,
      format("{} was built for {}, and this is Python {}", base_name(path), built_for, python.version));
  finding.loader_error = format("ModuleNotFoundError: No module named '{}'", file.module);
  finding.evidence.push_back(format("Its name carries the tag {}, and {} looks for {}{}.", file.tag,
                                    inventory.system.files.shown(python.interpreter), file.module,
                                    wanted_suffix));
  finding.evidence.emplace_back(
      "Renaming it is no cure: the binary interface changes with each release of Python.");
  finding.fixes = rebuild_fixes(inventory, path, python.interpreter);
  finding.fixes.push_back({"use it with " + built_for});
  if (const auto& owners = inventory.owners.in_environment(path); !owners.empty())
    finding.root = format("{} {}", owners.front().manifest, file.tag);
  return finding;
}

Finding wrong_init_function(const Inventory& inventory, const std::string& path) {
  const std::string_view module = ModuleFile(path).module;
  const auto offered = init_functions_of(elf_of(inventory.system).images.open_named(path));
  Finding finding = about_file(
      inventory, path,
      format("{} cannot be imported, because it does not export PyInit_{}", base_name(path), module));
  finding.root += " init";
  finding.loader_error =
      format("ImportError: dynamic module does not define module export function (PyInit_{})", module);
  if (offered.empty()) {
    finding.evidence.emplace_back("It exports no PyInit_ function at all.");
    finding.fixes = {
        {format("define PyInit_{} with PyMODINIT_FUNC, which gives it C linkage and keeps it visible",
                module)},
        {"if it is a plain library, open it with ctypes"}};
    return finding;
  }
  const std::string_view built_as = offered[0].substr(offered[0].find('_') + 1);
  finding.evidence.push_back(format("It exports {}, and Python derives that name from the file's.",
                                    list_of({offered.begin(), offered.end()})));
  finding.fixes = {
      {format("call the module {} in its source (PYBIND11_MODULE, or the PyInit_ function) and rebuild it",
              module)},
      {format("name the file {}{}, and import that", built_as, base_name(path).substr(module.size()))}};
  return finding;
}

Explanation python_symbols(const Inquiry& inquiry, const Unresolved& open) {
  const OpenSymbols symbols =
      those_where(open.symbols, [](const OpenSymbol& symbol) { return is_python_api(symbol.name()); });
  const LoadedObject* runtime = symbols.empty() ? nullptr : python_runtime_of(inquiry.process);
  if (!runtime) return std::nullopt;
  Finding finding = inquiry.finding(
      Cause::PythonMismatch, open.user,
      format("{} was built for another Python than {}", name_of(open.user),
             version_of(inquiry, *runtime).empty() ? name_of(*runtime) : version_of(inquiry, *runtime)));
  finding.symbols = listed(symbols);
  finding.evidence.push_back(
      format("{} supplies Python's C API, and lacks {}.", inquiry.describe(runtime->path), mention(symbols)));
  finding.fixes = rebuild_fixes(inquiry.inventory, open.user.path, inquiry.process.program().path);
  finding.fixes.push_back({"use it with the release of Python that it was built for"});
  return finding;
}

Explanation python_library(const Inquiry& inquiry, const MissingLibrary& missing) {
  const std::string& name = missing.request.name;
  const LoadedObject* runtime = name.starts_with("libpython") ? python_runtime_of(inquiry.process) : nullptr;
  if (!runtime) return std::nullopt;
  const LoadedObject& user = missing.user();
  const std::string version = version_of(inquiry, *runtime);
  const bool is_same_release = python_version_in(name) == version;
  Finding finding = inquiry.finding(Cause::PythonMismatch, user,
                                    format("{} needs {}, which this Python lacks", name_of(user), name));
  finding.evidence.push_back(is_same_release
                                 ? format("{} has the runtime linked in, and no shared library of it.",
                                          inquiry.describe(runtime->path))
                                 : format("{} is Python {}.", inquiry.describe(runtime->path), version));
  finding.fixes = {
      {format("link {} without libpython, as CMake's Python::Module does: an extension takes those symbols "
              "from the interpreter",
              name_of(user))}};
  if (is_same_release) {
    offer_edits(inquiry, finding, {{Edit::Kind::RemoveNeeded, user.path, name}});
  } else {
    finding.fixes.insert(finding.fixes.begin(),
                         rebuild_fixes(inquiry.inventory, user.path, inquiry.process.program().path).front());
  }
  return finding;
}

}  // namespace ldwhy
