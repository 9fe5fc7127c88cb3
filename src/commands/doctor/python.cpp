#include <map>

#include "commands/doctor/channel.hpp"
#include "commands/doctor/redactor.hpp"
#include "commands/doctor/sections.hpp"
#include "inventory/package_records.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

bool is_conda(const Package& package) { return package.manager == Package::Manager::Conda; }

std::string beside_record(const FileTree& files, const Package& wheel, const char* name) {
  return std::string(trim(files.read(join_path(directory_of(wheel.manifest), name))->bytes));
}

std::string channel_of(const FileTree& files, const Package& package) {
  const auto record = files.read(package.manifest);
  const std::string_view text = record->bytes;
  const size_t key = find_bytes(text, "\"channel\"");
  if (key == std::string_view::npos) return "";
  const std::string address = setting_in(text.substr(key, text.find('\n', key) - key), "\"channel\"");
  return address.empty() ? "" : describe_channel(replace_all(address, "\\/", "/"));
}

std::string origin_of(const FileTree& files, const Package& package) {
  if (is_conda(package)) {
    const std::string channel = channel_of(files, package);
    return channel.empty() ? "conda" : "conda, from " + channel;
  }
  const std::string installer = beside_record(files, package, "INSTALLER");
  const bool is_direct = !beside_record(files, package, "direct_url.json").empty();
  return (installer.empty() ? "a wheel" : without_accounts(installer)) +
         (is_direct ? ", from a file or URL" : "");
}

std::string build_of(const FileTree& files, const Package& package) {
  if (!is_conda(package)) return setting_in(beside_record(files, package, "WHEEL"), "Tag");
  const std::string_view stem = std::string_view(package.manifest).substr(0, package.manifest.rfind('.'));
  return std::string(stem.substr(stem.rfind('-') + 1));
}

// A conda package carries the record of the wheel that it was built from, which is no second installation.
std::vector<Package> installations(const FileTree& files, const PythonEnvironment& python) {
  std::vector<Package> packages = installed_packages(files, python);
  std::string conda_records;
  for (const Package& package : packages) {
    if (is_conda(package) && contains(files.read(package.manifest)->bytes, ".dist-info/")) {
      conda_records += files.read(package.manifest)->bytes;
    }
  }
  std::erase_if(packages, [&](const Package& package) {
    if (is_conda(package) || !is_within(package.manifest, python.prefix)) return false;
    const std::string installer = beside_record(files, package, "INSTALLER");
    return installer != "pip" && installer != "uv" &&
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

}  // namespace

void add_user_site(const TargetSystem& system, PythonEnvironment& python) {
  const Variables& variables = system.settings.variables;
  if (variables.is_set("PYTHONNOUSERSITE") || variables.get("HOME").empty()) return;
  const auto settings = system.files.read(join_path(python.prefix, "pyvenv.cfg"));
  if (settings && setting_in(settings->bytes, "include-system-site-packages") != "true") return;
  const std::string folder =
      format("{}/.local/lib/python{}/site-packages", variables.get("HOME"), python.version);
  if (system.files.is_directory(folder)) add_once(python.site_folders, system.files.canonical(folder));
}

ReportSection describe_python(const TargetSystem& system, const PythonEnvironment& python) {
  using enum PythonEnvironment::Kind;
  const FileTree& files = system.files;
  ReportSection section{"Python"};
  const auto header =
      files.read(format("{}/include/python{}/patchlevel.h",
                        directory_of(directory_of(files.canonical(python.interpreter))), python.version));
  const std::string release =
      setting_in(replace_all(header->bytes, "#define PY_VERSION ", "release="), "release");
  section.add("Version", release.empty() ? python.version : release);
  if (!python.interpreter.empty()) {
    const std::string typed = files.shown(python.interpreter);
    const std::string real = files.shown(files.canonical(python.interpreter));
    section.add("Interpreter", typed == real ? real : format("{}, which is {}", typed, real));
  }
  if (python.kind != Folder) {
    section.add(python.kind == Venv    ? "Virtual environment"
                : python.kind == Conda ? "conda prefix"
                                       : "Prefix",
                files.shown(python.prefix));
  }
  for (const std::string& folder : python.site_folders) section.add("Packages in", files.shown(folder));
  for (const std::string& folder : python.site_folders) {
    const auto torch = files.read(folder + "/torch/version.py");
    std::string build = setting_in(torch->bytes, "__version__");
    for (const auto& [key, name] : {std::pair("cuda", "CUDA"), std::pair("hip", "HIP")}) {
      const std::string version = setting_in(torch->bytes, key);
      if (!version.empty() && version != "None") build += format(", built for {} {}", name, version);
    }
    section.add("PyTorch", build);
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
    const bool is_python =
        !is_conda(packages[i]) || contains(files.read(packages[i].manifest)->bytes, "site-packages/");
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
      for (const size_t i : group)
        section.add(std::string(base_name(key)), describe_installation(files, packages[i]));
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
