#include <cerrno>

#include "knowledge/windows_libraries.hpp"
#include "loader/windows/paths.hpp"
#include "loader/windows/windows_process.hpp"
#include "support/paths.hpp"

// Where Windows looks for a DLL. Source: Microsoft, "Dynamic-link library search order".
namespace ldwhy {
namespace {

constexpr std::string_view kUsualSystemFolder = "C:/Windows/System32";

// The manifest of the nearest object that has one counts.
const std::string* redirection_of(const WindowsProcess& process, const LoadedObject& requester,
                                  const std::string& key) {
  for (const LoadedObject* object = &requester; object; object = object->parent) {
    const auto known = process.redirections.find(object);
    if (known == process.redirections.end()) continue;
    if (const auto file = known->second.find(key); file != known->second.end()) return &file->second;
  }
  return nullptr;
}

Attempt presume(const WindowsProcess& process, const std::string& key, Rule rule) {
  return {.path = is_api_set(key) ? key : join_path(kUsualSystemFolder, key),
          .rule = rule,
          .binary = &process.windows.presumed(process.machine, Binary::Kind::Library)};
}

std::optional<Attempt> from_system(const WindowsProcess& process, const std::string& key, Rule rule) {
  auto file =
      process.system_folder.empty() ? std::nullopt : process.vet(join_path(process.system_folder, key), rule);
  const PeBinary* binary = file && file->binary ? if_pe(*file->binary) : nullptr;
  // Wine has copies of the redistributables, which Windows has not.
  if (binary && binary->is_of_wine() && is_of_redistributable(key)) return std::nullopt;
  // On ARM, one file of Windows serves both kinds of 64-bit process.
  if (binary && process.windows.kernel() && process.windows.kernel()->machine() == "aarch64" &&
      binary->machine() == "aarch64" && process.machine == "x86-64")
    file->rejection = vet_pe(*binary, "aarch64");
  if (file || process.windows.kernel() || !is_windows_library(key)) return file;
  return presume(process, key, rule);
}

// What comes before any folder.
std::optional<Attempt> without_search(const WindowsProcess& process, const Request& request,
                                      const std::string& key) {
  if (const std::string host = is_api_set(key) ? process.windows.host_of_api_set(key) : ""; !host.empty()) {
    if (host == key) return presume(process, key, Rule::ApiSet);
    if (auto file = from_system(process, dll_key(host), Rule::ApiSet)) return file;
  }
  if (const std::string* path = redirection_of(process, *request.requester, key)) {
    return process.vet(*path, Rule::SideBySide)
        .value_or(Attempt{.path = *path, .rule = Rule::SideBySide, .rejection = Rejection::Absent});
  }
  return process.windows.is_known(key) ? from_system(process, key, Rule::KnownDll) : std::nullopt;
}

}  // namespace

Rejection vet_pe(const Binary& binary, std::string_view machine) {
  const PeBinary* pe = if_pe(binary);
  if (!pe) return Rejection::NotPe;
  if (!pe->file || !pe->file->is_executable_image()) return Rejection::Damaged;

  // The search goes on only past a file that the same Windows could run.
  if (const std::string own = pe->machine(); own != machine && !pe->is_managed_only())
    return own == "i386" || own == "x86-64" ? Rejection::OtherMachine : Rejection::ForeignFileTaken;
  if (pe->stated_size() > pe->bytes().size()) return Rejection::Truncated;
  return pe->is_dynamic() ? Rejection::None : Rejection::Damaged;
}

std::optional<Attempt> WindowsProcess::vet(const std::string& path, Rule rule) const {
  Attempt attempt{.path = path.empty() ? path : find_ignoring_case(system.files, path), .rule = rule};
  if (attempt.path.empty()) return std::nullopt;
  const auto file = system.open(attempt.path);

  attempt.binary = file.or_empty();
  attempt.error = file.error;
  attempt.rejection = file                   ? vet_pe(**file, machine)
                      : file.error == EACCES ? Rejection::NoPermission
                      : file.error == EISDIR ? Rejection::IsDirectory
                      : file.error == ENODEV ? Rejection::IsSpecialFile
                                             : Rejection::CannotOpen;
  return attempt;
}

std::vector<SearchStep> WindowsProcess::plan_search(const DllStage& stage) const {
  using enum Rule;
  switch (stage.search) {
    case DllSearch::BesideFile: return {{OpenedFolder}, {ProgramFolder}, {AddedFolder}, {SystemFolder}};
    case DllSearch::Restricted: return {{ProgramFolder}, {AddedFolder}, {SystemFolder}};
    case DllSearch::Altered:
      if (!stage.opened_folder.empty())
        return {{OpenedFolder}, {SystemFolder}, {WorkingFolder}, {PathVariable}};
      break;
    case DllSearch::Standard: break;
  }
  return {{ProgramFolder}, {SystemFolder}, {WorkingFolder}, {PathVariable}};
}

std::vector<SearchStep> WindowsProcess::plan_search(const LoadedObject& requester) const {
  std::vector<SearchStep> steps = plan_search(stages.at(requester.stage));
  for (SearchStep& step : steps) step.owner = &requester;
  return steps;
}

Strings WindowsProcess::folders_of(Rule rule, const DllStage& stage) const {
  const auto latest_first = [](const Strings& all, size_t count) {
    return Strings(all.rend() - static_cast<ptrdiff_t>(count), all.rend());
  };
  Strings folders;
  if (rule == Rule::OpenedFolder) folders = {stage.opened_folder};
  if (rule == Rule::ProgramFolder) folders = {program().origin};
  // Windows promises no order among these. It and wine both begin with the latest.
  if (rule == Rule::AddedFolder) folders = latest_first(added_folders, stage.added_folders);
  if (rule == Rule::SystemFolder) {
    folders = {system_folder};
    const bool is_old_order = stage.search == DllSearch::Standard || stage.search == DllSearch::Altered;
    if (is_old_order && !system_folder.empty())
      append(folders, {join_path(windows.folder(), "System"), windows.folder()});
  }
  if (rule == Rule::WorkingFolder) folders = {system.files.working_directory()};
  if (rule == Rule::PathVariable) {
    folders = latest_first(path_additions, stage.path_folders);
    append(folders, windows.path_folders());
  }
  std::erase(folders, "");
  return folders;
}

Strings WindowsProcess::folders_of(const SearchStep& step) const {
  return folders_of(step.rule, step.owner ? stages.at(step.owner->stage) : stages.back());
}

void WindowsProcess::for_each_candidate(const Request& request,
                                        const std::function<bool(Attempt&)>& visit) const {
  const auto ends_with = [&](std::optional<Attempt> attempt) { return attempt && visit(*attempt); };
  if (request.kind == Request::Kind::Open && has_slash(request.name)) {
    ends_with(vet(request.name, Rule::Path));
    return;
  }
  const std::string key = dll_key(replace_all(request.name, "\\", "/"));
  if (is_absolute(key) || has(key, ':')) {
    ends_with(vet(from_windows_path(system, request.name), Rule::Path));
    return;
  }
  if (auto file = without_search(*this, request, key)) {
    // A file that is named after a contract serves only a Windows that lacks the contract.
    if (visit(*file) || (file->rule == Rule::ApiSet && file->rejection == Rejection::None)) return;
  }
  const DllStage& stage = stages.at(request.stage);
  for (const SearchStep& step : plan_search(stage)) {
    if (step.rule == Rule::SystemFolder && ends_with(from_system(*this, key, step.rule))) return;
    for (const std::string& folder : folders_of(step.rule, stage)) {
      if (folder != system_folder && ends_with(vet(join_path(folder, key), step.rule))) return;
      if (folder == system_folder && step.rule != Rule::SystemFolder &&
          ends_with(from_system(*this, key, step.rule)))
        return;
    }
  }
}

}  // namespace ldwhy
