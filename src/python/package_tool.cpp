#include "python/package_tool.hpp"

#include "inventory/package_records.hpp"
#include "inventory/system/databases.hpp"
#include "knowledge/frameworks.hpp"
#include "knowledge/package_contents.hpp"
#include "python/versions.hpp"
#include "python/windows/layout.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/windows_shell.hpp"

namespace ldwhy {
namespace {

constexpr std::string_view kKeepsAll = "--no-allow-uninstall";

FileContent direct_url_of(const FileTree& files, const Package& wheel) {
  return files.read(join_path(directory_of(wheel.manifest), "direct_url.json")).or_empty();
}

// A channel's address may hold a token, so only a name is repeated.
std::string channel_in(std::string_view record) {
  const auto parts = tokens(json_string(record, "channel"), "/");
  const auto known = std::ranges::find_if(parts, [](std::string_view part) {
    return matches_any_glob("conda-forge bioconda nvidia pytorch", part);
  });
  if (known != parts.end()) return std::string(*known);
  return parts.size() == 1 && !parts[0].starts_with('<') ? std::string(parts[0]) : "";
}

std::string with_name(Strings words, const Package& package) {
  words.push_back(package.name);
  return shell_command(words);
}

}  // namespace

PackageTool::PackageTool(const TargetSystem& system, const Package& package)
    : PackageTool(system, package,
                  package.is_of_system()
                      ? PythonEnvironment()
                      : environment_around(system, package.manifest).value_or(PythonEnvironment())) {}

PackageTool::PackageTool(const TargetSystem& system, const PythonEnvironment& python)
    : PackageTool(system, {.manager = Package::Manager::Pip}, python) {}

PackageTool::PackageTool(const TargetSystem& system, const Package& package, const PythonEnvironment& python)
    : system_(system), package_(package), is_on_windows_(python.is_windows) {
  if (package.is_of_system())
    program_ = system_install_words(distribution_with(system.files, package.manager)).front();
  if (package.is_wheel()) choose_pip(system, python);
  if (!package.is_conda()) return;
  const std::string prefix(directory_of(directory_of(package.manifest)));
  choose_conda(system.files, prefix);
  target_ = {"-y", "-p", path_for_shell(prefix)};
}

std::string PackageTool::path_for_shell(const std::string& path) const {
  if (is_on_windows_) return path_for_windows_shell(system_, path);
  return system_.settings.is_elsewhere ? path : system_.files.absolute(path);
}

void PackageTool::choose_conda(const FileTree& files, const std::string& prefix) {
  const auto history = files.read(join_path(prefix, "conda-meta/history")).or_empty();
  const size_t last = history.bytes.rfind("# cmd:");
  const auto words = tokens(last == std::string_view::npos ? "" : history.bytes.substr(last + 6, 4096));
  const std::string_view name = words.empty() ? "" : split(split(words[0], "/\\").back(), ".")[0];
  program_ = name == "micromamba" || name == "mamba" ? name : "conda";
  if (std::string channel = channel_in(files.read(package_.manifest).or_empty().bytes); !channel.empty())
    source_ = {"-c", std::move(channel)};
  // It would otherwise make room by removing what the user asked for earlier.
  if (program_ == "micromamba") source_.emplace_back(kKeepsAll);
}

void PackageTool::choose_pip(const TargetSystem& system, const PythonEnvironment& python) {
  const FileTree& files = system.files;
  const std::string installer = package_.manifest.empty() ? "" : installer_of(files, package_);
  const bool is_of_uv =
      installer == "uv" ||
      (installer != "pip" &&
       contains(files.read(join_path(python.prefix, "pyvenv.cfg")).or_empty().bytes, "\nuv ="));
  program_ = is_of_uv ? "uv pip" : "pip";
  if (python.interpreter.empty()) return;
  const std::string interpreter = path_for_shell(python.interpreter);
  if (is_of_uv) {
    target_ = {"--python", interpreter};
    return;
  }
  const bool has_pip = std::ranges::any_of(
      python.site_folders, [&](const std::string& site) { return files.exists(join_path(site, "pip")); });
  if (is_on_windows_) {
    // A conda prefix or an embeddable package may lack it too.
    program_ = has_pip ? windows_command({interpreter, "-m", "pip"})
                       : windows_command({"pip", "--python", interpreter});
    if (!python.user_site.empty() && is_within(package_.manifest, python.user_site)) source_ = {"--user"};
    return;
  }
  program_ = has_pip || python.kind != PythonEnvironment::Kind::Venv
                 ? shell_quoted(interpreter) + " -m pip"
                 : format("PIP_PYTHON={} pip", shell_quoted(interpreter));
  if (contains(package_.manifest, "/.local/lib/") && !is_within(package_.manifest, python.prefix))
    source_ = {"--user"};
}

std::string PackageTool::command(const char* verb, const Strings& arguments) const {
  Strings words{verb};
  if (!package_.is_wheel()) append(words, target_);
  if (!matches_any_glob("remove uninstall", verb)) append(words, source_);
  append(words, arguments);
  // Last, so that what changes is read first.
  if (package_.is_wheel()) append(words, target_);
  if (!is_on_windows_) return format("{} {}", program_, shell_command(words));
  for (std::string& word : words) {
    if (is_absolute(word)) word = path_for_shell(word);
  }
  return format("{} {}", program_, windows_command(words));
}

std::string PackageTool::exchange(const Strings& arguments) const {
  PackageTool tool = *this;
  std::erase(tool.source_, kKeepsAll);
  return tool.install(arguments);
}

std::string PackageTool::uninstall(const Strings& names) const {
  Strings arguments = package_.is_conda() ? Strings{"--force"} : target_.empty() ? Strings{"-y"} : Strings();
  append(arguments, names);
  return command(package_.is_wheel() ? "uninstall" : "remove", arguments);
}

Strings PackageTool::index_options() const {
  const MakersIndex index =
      makers_index(normalised_name(package_.name), "", flavour_in(local_version(package_.version)));
  return index.is_for_one_release ? Strings() : index.options;
}

std::string PackageTool::reinstall() const {
  if (package_.is_conda()) return install({"--force-reinstall", exact_conda_spec(package_)});
  if (package_.is_of_system())
    return with_name(system_reinstall_words(distribution_with(system_.files, package_.manager)), package_);
  Strings arguments{"--force-reinstall", "--no-cache-dir", "--no-deps",
                    package_.name + "==" + package_.version};
  append(arguments, index_options());
  return install(arguments);
}

std::string PackageTool::upgrade() const {
  if (package_.is_conda()) return command("update", {package_.name});
  if (package_.is_of_system())
    return with_name(system_upgrade_words(distribution_with(system_.files, package_.manager)), package_);
  Strings arguments{"--upgrade", package_.name};
  append(arguments, index_options());
  return install(arguments);
}

std::string exact_conda_spec(const Package& package) {
  return format("{}={}={}", package.name, package.version, conda_build_of(package));
}

bool is_editable(const FileTree& files, const Package& wheel) {
  return contains(replace_all(direct_url_of(files, wheel).bytes, " ", ""), "\"editable\":true");
}

std::string installed_from(const FileTree& files, const Package& wheel) {
  const FileContent file = direct_url_of(files, wheel);
  const std::string_view address = json_string(file.bytes, "url");
  if (address.starts_with("file://")) return replace_all(address.substr(7), "%20", " ");
  const std::string_view commit = json_string(file.bytes, "commit_id");
  return commit.empty() ? std::string(address)
                        : format("{}+{}@{}", json_string(file.bytes, "vcs"), address, commit);
}

}  // namespace ldwhy
