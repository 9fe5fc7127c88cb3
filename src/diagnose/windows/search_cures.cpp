#include "diagnose/causes/causes.hpp"
#include "diagnose/windows/windows_scene.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/windows.hpp"
#include "loader/windows/paths.hpp"
#include "loader/windows/windows_process.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// The files of the copy's folder that the process lacks, and those that they in turn would find only there.
Strings needed_from(const WindowsProcess& process, const Request& request, const std::string& copy) {
  const std::string_view folder = directory_of(copy);
  Strings paths{copy};
  const auto add = [&](std::string_view name) {
    const Request same{.name = std::string(name), .requester = request.requester, .stage = request.stage};
    bool is_found = process.find_by_name(dll_key(name));
    process.for_each_candidate(
        same, [&](const Attempt& file) { return is_found |= file.rejection == Rejection::None; });
    const auto file = is_found ? std::nullopt : process.vet(join_path(folder, dll_key(name)), Rule::None);
    if (file && file->rejection == Rejection::None) add_once(paths, file->path);
  };
  for (const Request& other : process.requests) {
    if (!other.object && other.stage == request.stage && other.is_dependency()) add(other.name);
  }
  // The list grows as it is read.
  for (size_t done = 0; done < paths.size();)
    std::ranges::for_each(process.system.open_named(paths[done++]).needs(), add);
  return paths;
}

std::string python_literal(const std::string& path) {
  if (!has(path, '"') && !path.ends_with('\\')) return format("{}\"{}\"", has(path, '\\') ? "r" : "", path);
  return format("\"{}\"", replace_all(replace_all(path, "\\", "\\\\"), "\"", "\\\""));
}

}  // namespace

Strings WindowsScene::paths_meant_for(const MissingLibrary& missing) const {
  const WindowsProcess& windows = as_windows(process);
  Strings folders{object.origin};
  append(folders, windows.added_folders);
  append(folders, windows.folders_of({Rule::PathVariable}));
  Strings paths;
  for (const std::string& folder : folders) {
    const auto file =
        folder.empty() ? std::nullopt : windows.vet(join_path(folder, dll_key(missing.name)), Rule::None);
    if (file) add_once(paths, file->path);
  }
  return paths;
}

void WindowsScene::reach(Finding& finding, const MissingLibrary& missing, const std::string& copy) const {
  if (copy.empty()) return;
  const WindowsProcess& windows = as_windows(process);
  const Request& request = *missing.request;
  const std::string folder = root(std::string(directory_of(copy)));
  const auto is_that_folder = [&](const std::string& other) { return root(other) == folder; };
  const DllSearch search = windows.stages.at(request.stage).search;
  const bool uses_path = search == DllSearch::Standard || search == DllSearch::Altered;
  const LoadedObject* anchor = anchor_of(request.stage);
  // One folder that is out of sight is one fault, however many of its libraries are missed.
  finding.root = folder;
  finding.sought.push_back({missing.name, root(copy)});

  for (const Attempt& file : request.rejected)
    finding.add(fact::was_passed_over(shown(file.path), describe_rejection(file), false));
  if (!uses_path && std::ranges::any_of(windows.folders_of({Rule::PathVariable}), is_that_folder))
    finding.add(fact::path_is_not_used(first_in_chain(object).path));
  if (anchor && anchor != &object && is_that_folder(object.origin))
    finding.add(fact::only_opened_folder_counts(object.path, anchor->path));
  finding.add(fact::folder_is_not_used(rules_of(request.stage)));

  const bool is_python =
      first_in_chain(object).path.ends_with(".pyd") ||
      std::ranges::any_of(present, [](const Source& source) { return is_python_runtime(*source.binary); });
  const Remedy setting = uses_path ? remedy::put_on_path(shown(folder))
                                   : remedy::add_dll_directory(python_literal(shown(folder).path), is_python);
  // A copy in a package's folder would outlive the package, and hide its successor.
  if (!anchor || owner(anchor->path)) finding.add(setting);
  if (anchor) finding.add(copying(needed_from(windows, request, copy), *anchor));
  finding.add(setting);
}

}  // namespace ldwhy
