#include "commands/packages/bundles/launcher.hpp"

#include <set>

#include "commands/packages/bundles/shell_script.hpp"
#include "commands/packages/stand_in.hpp"
#include "formats/signatures.hpp"
#include "knowledge/library_names.hpp"
#include "os/own_windows.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr const char* kLibraryPath = "LD_LIBRARY_PATH";
constexpr int kMostLaunchers = 8;

bool is_loader(std::string_view path) {
  return matches_any_glob("ld-linux*.so.* ld-musl-*.so.1 ld64.so.*", base_name(path));
}

class LauncherReader {
 public:
  LauncherReader(const FileTree& files, const std::string& folder, const Strings& members,
                 const Variables& inherited)
      : files_(files),
        folder_(folder),
        members_(members),
        inherited_(inherited),
        state_{{join_path(folder, "AppRun")}, {{"APPDIR", folder}}, files.working_directory()} {}

  Launch read() {
    note_if_unstartable();
    for (int count = 0; follow(); ++count) {
      if (count == kMostLaunchers)
        throw UsageError(format("{}: not examined: more than {} launchers start one another",
                                files_.to_user_path(folder_), kMostLaunchers));
      note_if_unstartable();
      if (state_.command.empty() || !files_.exists(state_.command[0])) start_desktop_entry();
    }
    if (!state_.command.empty() && is_loader(state_.command[0])) read_loader_command();
    if (launch_.loader.empty() && names_loader_) assume_own_loader();
    if (!is_known(value_of(kLibraryPath))) assume_usual_folders();
    state_.is_guessed |= !is_known(value_of("LD_PRELOAD"));
    std::erase_if(state_.variables, [&](const auto& entry) {
      return !is_known(entry.second) || entry.second == inherited_.get(entry.first);
    });
    if (!state_.command.empty() && has_elf_magic(files_.read_head(state_.command[0], kHeadSize).or_empty()))
      launch_.program = files_.canonical(state_.command[0]);
    launch_.variables = state_.variables;
    launch_.working_directory = state_.working_directory;
    launch_.is_guessed = state_.is_guessed;
    return launch_;
  }

 private:
  std::string value_of(std::string_view name) const {
    const auto own = state_.variables.find(name);
    return own == state_.variables.end() ? std::string(inherited_.get(name)) : own->second;
  }

  void note_if_unstartable() {
    if (!state_.is_certain || state_.command.empty() ||
        !is_within(files_.canonical(state_.command[0]), folder_))
      return;
    const auto status = files_.status(state_.command[0]);
    if (!status || (!kRunsOnWindows && status->kind == FileKind::Regular && (status->mode & 0111) == 0))
      launch_.unstartable = files_.canonical(state_.command[0]);
  }

  void prepend_folders(const std::string& folders) {
    const std::string rest = value_of(kLibraryPath);
    state_.variables[kLibraryPath] = rest.empty() || folders.empty() ? folders + rest : folders + ':' + rest;
  }

  // Returns whether the command was a launcher, and has been replaced by the one that it starts.
  bool follow() {
    if (state_.command.empty()) return false;
    const std::string path = files_.canonical(state_.command[0]);
    if (!is_within(path, folder_) || !followed_.insert(path).second) return false;
    const FileContent file = files_.read(path).or_empty();
    const std::string_view first_line = file.bytes.substr(0, file.bytes.find('\n'));
    const bool is_elf = has_elf_magic(file.bytes);
    if (!is_elf && is_text(file.bytes) && (!first_line.starts_with("#!") || contains(first_line, "sh"))) {
      names_loader_ |= contains(file.bytes, "--library-path") || contains(file.bytes, "ld-linux");
      state_ = follow_script(files_, inherited_, folder_, state_);
      return true;
    }
    // Any other program is the application, which is loaded before it can set anything.
    if (is_elf && !starts_with_any(base_name(path), {"AppRun", "sharun"})) return false;
    state_.is_certain = false;
    if (files_.exists(join_path(folder_, "AppRun.env")) && read_builder_settings()) return true;
    if (is_elf && read_appimagekit_format(file.bytes)) return true;
    names_loader_ |= files_.exists(join_path(folder_, "sharun"));
    if (!names_loader_ && !contains(file.bytes, kLibraryPath)) return false;
    prepend_folders(std::string(1, kUnknownPart));
    state_.command.clear();
    return true;
  }

  // AppImageKit's AppRun holds the setting as a format: each %s is the bundle, and a last one the old value.
  bool read_appimagekit_format(std::string_view bytes) {
    constexpr std::string_view kStart = "LD_LIBRARY_PATH=";
    const size_t at = find_bytes(bytes, kStart);
    if (at == std::string_view::npos || !contains(bytes, "Exec=")) return false;
    std::string_view folders = bytes.substr(at + kStart.size(), 4096);
    folders = folders.substr(0, folders.find('\0'));
    if (!folders.ends_with(":%s")) return false;
    folders.remove_suffix(3);
    prepend_folders(replace_all(folders, "%s", folder_));
    state_.variables["PATH"] = join_path(folder_, "usr/bin:") + value_of("PATH");
    state_.working_directory = join_path(folder_, "usr");
    state_.command.clear();
    return true;
  }

  // appimage-builder's AppRun takes the newer of the system's glibc and the bundle's. Its programs name their
  // loader by a relative path, so the working directory chooses.
  bool read_builder_settings() {
    ShellValues settings(files_, inherited_);
    settings.values = state_.variables;
    settings.values["ORIGIN"] = folder_;
    const FileContent file = files_.read(join_path(folder_, "AppRun.env")).or_empty();
    for (const std::string_view line : tokens(file.bytes, "\n")) {
      const size_t equals = line.find('=');
      if (equals != std::string_view::npos)
        settings.values[std::string(line.substr(0, equals))] = settings.expand(line.substr(equals + 1));
    }
    if (!settings.values.contains("APPDIR_LIBRARY_PATH")) return false;
    const auto system_loader =
        TargetSystem(files_, {.variables = {}, .cpu_level = "", .is_elsewhere = true}).main_loader();
    const uint64_t of_system =
        system_loader ? glibc_minor_in(replace_all(system_loader->name, "glibc", "")) : 0;
    const std::string compat = join_path(folder_, "runtime/compat");
    prepend_folders(settings.get("APPDIR_LIBRARY_PATH"));
    if (glibc_minor_in(settings.get("APPDIR_LIBC_VERSION")) > of_system) {
      prepend_folders(settings.get("APPDIR_LIBC_LIBRARY_PATH"));
      state_.working_directory = compat;
      launch_.loader = loader_within(compat);
    } else {
      state_.working_directory = join_path(folder_, "runtime/default");
      launch_.unused_folder = compat;
    }
    state_.command = {settings.get("APPDIR_EXEC_PATH")};
    return true;
  }

  void start_desktop_entry() {
    state_.is_certain = false;
    state_.command.clear();
    for (const DirectoryEntry& entry : files_.list(folder_).or_empty()) {
      if (!entry.name.ends_with(".desktop")) continue;
      const FileContent file = files_.read(join_path(folder_, entry.name)).or_empty();
      for (const std::string_view line : tokens(file.bytes, "\n")) {
        const auto words = tokens(line, "= \"\r");
        if (words.size() < 2 || words[0] != "Exec") continue;
        for (const char* below :
             {"usr/bin", "usr/sbin", "usr/games", "bin", "sbin", "shared/bin", "usr", "."}) {
          const std::string path = join_path(join_path(folder_, below), words[1]);
          if (state_.command.empty() && files_.exists(path)) state_.command = {path};
        }
        return;
      }
    }
  }

  // The loader may be a link to a file that has its release for a name.
  std::string loader_within(const std::string& top) const {
    for (const std::string& path : members_) {
      if (!is_within(path, top) || !base_name(path).starts_with("ld")) continue;
      const std::string folder(directory_of(path));
      for (const DirectoryEntry& entry : files_.list(folder).or_empty()) {
        if (is_loader(entry.name)) return join_path(folder, entry.name);
      }
    }
    return "";
  }

  void read_loader_command() {
    Strings words = std::move(state_.command);
    state_.command.clear();
    if (is_within(files_.canonical(words[0]), folder_)) launch_.loader = words[0];
    for (size_t i = 1; i < words.size() && state_.command.empty(); ++i) {
      if (matches_any_glob("--library-path --preload --argv0", words[i]) && i + 1 < words.size()) {
        if (words[i] != "--argv0")
          state_.variables[words[i] == "--preload" ? "LD_PRELOAD" : kLibraryPath] = words[i + 1];
        ++i;
      } else if (!words[i].starts_with("--")) {
        state_.command = {seen_from(state_.working_directory, words[i])};
      }
    }
  }

  void assume_own_loader() {
    launch_.loader = loader_within(folder_);
    if (!launch_.loader.empty()) prepend_folders(std::string(1, kUnknownPart));
  }

  // Launchers that bring a loader give it every folder of libraries, and the others those of AppImageKit's.
  void assume_usual_folders() {
    Strings usual;
    if (!launch_.loader.empty()) usual.emplace_back(directory_of(files_.canonical(launch_.loader)));
    for (const std::string& path : members_) {
      const std::string below = relative_path(folder_, directory_of(path));
      if (is_shared_library_name(base_name(path)) &&
          (!launch_.loader.empty() ||
           matches_any_glob("lib lib32 lib64 lib/*-linux-gnu usr/lib usr/lib32 usr/lib64 usr/lib/*-linux-gnu",
                            below)))
        add_once(usual, directory_of(path));
    }
    Strings folders;
    const std::string list = value_of(kLibraryPath);
    for (const std::string_view entry : tokens(list, ":")) {
      for (const std::string& folder : is_known(entry) ? Strings{std::string(entry)} : usual)
        add_once(folders, folder);
    }
    state_.variables[kLibraryPath] = join(folders, ":");
    state_.is_guessed = true;
  }

  const FileTree& files_;
  const std::string& folder_;
  const Strings& members_;
  const Variables& inherited_;
  Handover state_;
  Launch launch_;
  std::set<std::string> followed_;
  bool names_loader_ = false;
};

}  // namespace

Launch read_launcher(const FileTree& files, const std::string& folder, const Strings& members,
                     const Variables& inherited) {
  return LauncherReader(files, folder, members, inherited).read();
}

}  // namespace ldwhy
