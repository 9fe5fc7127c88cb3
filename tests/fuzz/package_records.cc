// What describes a package or an installation of Python: RECORD, METADATA, WHEEL, conda's records, versions,
// .pth files, the hooks of editable installs, shims and their settings.
#include "inventory/package_records.hpp"

#include "knowledge/package_contents.hpp"
#include "machine.hpp"
#include "python/metadata.hpp"
#include "python/package_tool.hpp"
#include "python/shims.hpp"
#include "python/version_managers.hpp"
#include "python/versions.hpp"
#include "python/wheel_tags.hpp"
#include "python/windows/import_trace.hpp"
#include "python/windows/layout.hpp"

using namespace ldwhy;
using namespace ldwhy::fuzz;

namespace {

struct Installations : MemoryTree {
  Installations() {
    for (const char* path : {"/env/site-packages/flow/core.so", "/src/flow/_c.abi3.so", "/py/python311.dll",
                             "/py/python.exe", "/manager/versions/3.11.2/bin/python"})
      add_file(path, "");
    add_symlink("/manager/installs/python", "../versions");
  }
};

const FileTree& installations() {
  static const Installations files;
  return files;
}

void read_versions(std::string_view text) {
  const auto [version, specifier] = cut(text);
  require(compare_versions(version, version) == 0);
  require((compare_versions(version, specifier) < 0) == (compare_versions(specifier, version) > 0));
  satisfies(version, specifier);
  touch(local_version(version));
  touch(pinned_version(specifier));
  release_numbers(version);
  newest_admitted(specifier);
  simplified(specifier);
}

void read_tags(std::string_view text) {
  const auto [name, wheel_file] = cut(text);
  const ModuleFile module(name);
  module.release();
  python_version_in(name);
  for (const std::string& written : read_wheel_tags(name, wheel_file).interpreters) {
    const InterpreterTag tag(written);
    tag.admits("3.13t");
    tag.admits(name);
    tag.finds(module);
  }
}

void read_records(std::string_view text) {
  using enum Package::Manager;
  Strings paths{"/env/conda-meta/flow-1.0-0.json", "/env/conda-meta/history",
                "/env/site-packages/flow.egg-info/requires.txt",
                "/env/site-packages/flow.egg-info/installed-files.txt"};
  for (const char* name : {"RECORD", "METADATA", "top_level.txt", "direct_url.json"})
    paths.push_back(std::string("/env/site-packages/flow-1.0.dist-info/") + name);
  const Machine machine(installations(), text, paths);
  const TargetSystem& system = machine.system;
  const PythonPlatform platform{"3.11", "x86_64"};
  for (const Package& package :
       {Package{Conda, "flow", "1.0", "/env/conda-meta/flow-1.0-0.json"},
        Package{Pip, "flow", "1.0", "/env/site-packages/flow-1.0.dist-info/RECORD"},
        Package{Pip, "flow", "1.0", "/env/site-packages/flow.egg-info/installed-files.txt"}}) {
    for (const Requirement& requirement : requirements_of(system.files, package)) {
      require(requirement.name == normalised_name(requirement.name));
      require(!requirement.applies(platform) || requirement.applies_with_some_extra(platform));
    }
    for (const RecordedFile& file : files_of(system.files, package)) require(!file.path.empty());
    libraries_of(system.files, package);
    top_level_names(system.files, package);
    installed_from(system.files, package);
    PackageTool(system, package, {}).reinstall();
  }
  Owners(system.files).in_environment("/env/site-packages/flow/core.so");
}

void read_site(std::string_view text) {
  const Machine machine(
      installations(), text,
      {"/env/site-packages/a.pth", "/env/site-packages/a.start", "/env/site-packages/hook.py"});
  PythonEnvironment python{.site_folders = {"/env/site-packages"}};
  read_search_path(machine.system, python);
  path_of_module(machine.files, python, "flow");
}

// The first line is the hook, and the rest the install plan that it may point to.
void read_hook(std::string_view text) {
  MemoryTree files(&installations());
  add_as_each(files, cut(text).first, {"/hook.py"});
  add_as_each(files, cut(text).second, {"/build/meson-info/intro-install_plan.json"});
  PythonEnvironment python;
  read_redirects(files, "/hook.py", python.redirects);
  path_of_module(files, python, "flow");
}

void read_for_windows(std::string_view text) {
  const Machine machine(installations(), text,
                        {"/py/python._pth", "/venv/pyvenv.cfg", "/venv/Lib/site-packages/a.pth",
                         "/venv/Lib/site-packages/flow-1.0.dist-info/WHEEL"});
  const TargetSystem& system = machine.system;
  windows_python_at(system, "/py/python.exe");
  PythonEnvironment python = windows_python_at(system, "/venv/Scripts/python.exe");
  ImportTracer(system).trace(python, {{"/py/python311.dll"}});
  recognise_windows_wheels(system.files, python);
}

void read_shims(std::string_view text) {
  const Machine machine(
      installations(), text,
      {"/manager/shims/python", "/.python-version", "/.tool-versions", "/.asdfrc", "/mise.toml"});
  allow_refusal([&] { interpreter_behind(machine.system, "/manager/shims/python"); });
  for (const auto choice_of : {choice_of_pyenv, choice_of_asdf, choice_of_mise})
    choice_of(machine.system, "/manager");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const Readers readers{{"versions", read_versions}, {"tags", read_tags},
                               {"records", read_records},   {"site", read_site},
                               {"hook", read_hook},         {"windows", read_for_windows},
                               {"shims", read_shims}};
  return dispatch(text_of(data, size), readers);
}
