#include "diagnose/windows/windows_scene.hpp"

#include "findings/facts/libraries.hpp"
#include "findings/facts/windows.hpp"
#include "loader/windows/windows_process.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"

namespace ldwhy {

WindowsScene::WindowsScene(const LoadInquiry& about, const LoadedObject& failing, const LoadedObject* asked,
                           bool looks_around)
    : LoadScene(about, failing, looks_around) {
  is_on_windows = true;
  std::erase_if(present, [](const Source& source) { return source.object->is_presumed; });
  if (asked && !has(present, asked, &Source::object)) present.push_back(source_of(*asked));
  for (Source& source : present) {
    if (source.is_own) continue;
    source.standing = source.object == asked              ? Standing::Direct
                      : is_python_runtime(*source.binary) ? Standing::Visible
                                                          : Standing::Apart;
  }
  std::ranges::stable_sort(present, std::greater(), &Source::standing);
}

Facts WindowsScene::rules_of(size_t stage) const {
  const WindowsProcess& windows = as_windows(process);
  Facts rules;
  for (const SearchStep& step : windows.plan_search(windows.stages.at(stage))) {
    if (step.rule == Rule::SystemFolder || !windows.folders_of(step.rule, windows.stages[stage]).empty())
      rules.push_back(describe_rule(step.rule, nullptr));
  }
  return rules;
}

const LoadedObject* WindowsScene::anchor_of(size_t stage) const {
  const WindowsProcess& windows = as_windows(process);
  if (windows.plan_search(windows.stages.at(stage))[0].rule == Rule::OpenedFolder) {
    for (const Request& request : process.requests) {
      if (request.stage == stage && request.object && has_slash(request.name)) return request.object;
    }
  }
  return process.program().path.empty() ? nullptr : &process.program();
}

Fact WindowsScene::places_searched() const {
  const auto failed = std::ranges::find_if(process.requests, [&](const Request& request) {
    return request.requester == &object && !request.object;
  });
  return fact::is_not_found_through(
      rules_of(failed == process.requests.end() ? object.stage : failed->stage));
}

Remedy WindowsScene::copying(const Strings& paths, const LoadedObject& beside) const {
  Strings names;
  for (const std::string& path : paths) names.emplace_back(base_name(path));
  return remedy::copy_beside(names, beside.path)
      .run(file_command(files, FileVerb::Copy, paths, beside.origin));
}

}  // namespace ldwhy
