#include <map>

#include "commands/doctor/redactor.hpp"
#include "commands/doctor/sections.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "python/windows/layout.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::string beside_record(const FileTree& files, const Package& wheel, const char* name) {
  return text_of(files, join_path(directory_of(wheel.manifest), name));
}

std::string channel_of(const FileTree& files, const Package& package) {
  const auto record = files.read(package.manifest).or_empty();
  const std::string_view text = record.bytes;
  const size_t key = find_bytes(text, "\"channel\"");
  if (key == std::string_view::npos) return "";
  const std::string address = setting_in(text.substr(key, text.find('\n', key) - key), "\"channel\"");
  return address.empty() ? "" : describe_channel(replace_all(address, "\\/", "/"));
}

std::string origin_of(const FileTree& files, const Package& package) {
  if (package.is_conda()) {
    const std::string channel = channel_of(files, package);
    return channel.empty() ? "conda" : "conda, from " + channel;
  }
  const std::string installer = beside_record(files, package, "INSTALLER");
  const bool is_direct = !beside_record(files, package, "direct_url.json").empty();
  return (installer.empty() ? "a wheel" : without_accounts(installer)) +
         (is_direct ? ", from a file or URL" : "");
}

std::string build_of(const FileTree& files, const Package& package) {
  if (!package.is_conda()) return setting_in(beside_record(files, package, "WHEEL"), "Tag");
  const std::string_view stem = std::string_view(package.manifest).substr(0, package.manifest.rfind('.'));
  return std::string(stem.substr(stem.rfind('-') + 1));
}

// A conda package carries the record of the wheel that it was built from, which is no second installation.
std::vector<Package> installations(const FileTree& files, const PythonEnvironment& python) {
  std::vector<Package> packages = installed_packages(files, python);
  std::string conda_records;
  for (const Package& package : packages) {
    const std::string record = package.is_conda() ? text_of(files, package.manifest) : "";
    if (contains(record, ".dist-info/")) conda_records += record;
  }
  std::erase_if(packages, [&](const Package& package) {
    return !package.is_conda() && is_within(package.manifest, python.prefix) &&
           !is_installed_by_pip(files, package) &&
           contains(conda_records, format("/{}/", base_name(directory_of(package.manifest))));
  });
  std::ranges::stable_sort(packages, {},
                           [](const Package& package) { return normalised_name(package.name); });
  return packages;
}

std::string describe_installation(const FileTree& files, const Package& package) {
  return format("{} {} ({}) in {}", package.name, package.version, origin_of(files, package),
                files.shown(std::string(directory_of(directory_of(package.manifest)))));
}

std::string describe_framework(std::string_view version_file) {
  std::string build = setting_in(version_file, "__version__");
  for (const auto& [key, name] : {std::pair("cuda", "CUDA"), std::pair("hip", "HIP")}) {
    const std::string version = setting_in(version_file, key);
    if (!version.empty() && version != "None") build += format(", built for {} {}", name, version);
  }
  return build;
}

}  // namespace

ReportSection describe_python(const TargetSystem& system, const PythonEnvironment& python) {
  using enum PythonEnvironment::Kind;
  const FileTree& files = system.files;
  ReportSection section{"Python"};
  const std::string program = files.canonical(python.interpreter);
  const std::string headers =
      python.is_windows ? join_path(windows_python_of(system, python).home, "include")
                        : format("{}/include/python{}", directory_of(directory_of(program)), python.version);
  const std::string release = macro_in(files, headers + "/patchlevel.h", "PY_VERSION");
  const char* kind = python.is_pypy ? ", PyPy" : python.version.ends_with('t') ? ", free-threaded" : "";
  section.add("Version", (release.empty() ? python.version : release) + kind);
  if (!python.interpreter.empty()) {
    const std::string typed = files.shown(python.interpreter);
    const std::string real = files.shown(program);
    section.add("Interpreter", typed == real ? real : format("{}, which is {}", typed, real));
  }
  if (python.kind != Folder) {
    section.add(python.kind == Venv    ? "Virtual environment"
                : python.kind == Conda ? "conda prefix"
                                       : "Prefix",
                files.shown(python.prefix));
  }
  const Strings folders = python.module_folders();
  for (const std::string& folder : folders) section.add("Packages in", files.shown(folder));
  for (const auto& [module, redirect] : python.redirects) {
    if (!has(module, '.')) section.add("Editable", format("{} in {}", module, files.shown(redirect.home)));
  }
  for (const auto& [framework, file] : kFrameworks) {
    for (const std::string& folder : folders)
      section.add(framework, describe_framework(text_of(files, join_path(folder, file))));
  }
  return section;
}

ReportSection describe_duplicates(const TargetSystem& system, const PythonEnvironment& python) {
  const FileTree& files = system.files;
  const std::vector<Package> packages = installations(files, python);
  std::map<std::string, std::vector<size_t>> by_name;
  std::map<std::string, std::vector<size_t>> by_library;
  for (size_t i = 0; i < packages.size(); ++i) {
    // conda's `protobuf` or `cmake` need not be the Python package of that name.
    const bool is_python = !packages[i].is_conda() ||
                           contains(files.read(packages[i].manifest).or_empty().bytes, "site-packages/");
    if (is_python) by_name[normalised_name(packages[i].name)].push_back(i);
    for (const RecordedFile& library : libraries_of(files, packages[i]))
      add_once(by_library[library.path], i);
  }
  ReportSection section{"Installed twice"};
  std::vector<std::vector<size_t>> reported;
  for (const auto* groups : {&by_name, &by_library}) {
    for (const auto& [key, group] : *groups) {
      if (group.size() < 2 || has(reported, group)) continue;
      reported.push_back(group);
      for (const size_t i : group) section.add(base_name(key), describe_installation(files, packages[i]));
    }
  }
  if (section.rows.empty()) section.rows.push_back({"Nothing."});
  return section;
}

ReportSection describe_native_packages(const TargetSystem& system, const PythonEnvironment& python) {
  constexpr size_t kMostUnfolded = 15;
  const FileTree& files = system.files;
  ReportSection section{"Packages with native code"};
  for (const Package& package : installations(files, python)) {
    if (libraries_of(files, package).empty()) continue;
    section.rows.push_back(
        {package.name, package.version, build_of(files, package), origin_of(files, package)});
  }
  section.is_folded = section.rows.size() > kMostUnfolded;
  return section;
}

}  // namespace ldwhy
