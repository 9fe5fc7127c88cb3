#include "python/requirement_graph.hpp"

#include <set>

#include "knowledge/package_contents.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {

RequirementGraph::RequirementGraph(const FileTree& files, const PythonEnvironment& environment,
                                   PythonPlatform platform)
    : files_(files), platform_(std::move(platform)), installed_(installed_packages(files, environment)) {
  for (const Package& package : installed_) by_name_[normalised_name(package.name)].push_back(&package);
}

const std::vector<Requirement>& RequirementGraph::requirements(const Package& package) const {
  return requirements_.get(package.manifest, [&] { return requirements_of(files_, package); });
}

const std::vector<RecordedFile>& RequirementGraph::libraries(const Package& package) const {
  return libraries_.get(package.manifest, [&] { return libraries_of(files_, package); });
}

Strings RequirementGraph::absent_requirements(const Package& package) const {
  Strings absent;
  for (const Requirement& requirement : requirements(package)) {
    if (!by_name_.contains(requirement.name) && requirement.applies(platform_))
      add_once(absent, requirement.name);
  }
  return absent;
}

const std::vector<RequirementGraph::Install>& RequirementGraph::required_by(const Install& install,
                                                                            bool is_start) const {
  return required_.get(format("{}{}?{}", is_start, install.extra, install.package->manifest), [&] {
    std::vector<Install> required;
    for (const Requirement& requirement : requirements(*install.package)) {
      const auto found = by_name_.find(requirement.name);
      if (found == by_name_.end() || !(requirement.applies(platform_, std::string(install.extra)) ||
                                       (is_start && requirement.applies_with_some_extra(platform_))))
        continue;
      for (const Package* other : found->second) {
        required.push_back({other, ""});
        for (const std::string& extra : requirement.extras) required.push_back({other, extra});
      }
    }
    return required;
  });
}

std::vector<const Package*> RequirementGraph::reached_from(const Package& package) const {
  std::vector<Install> installs{{&package, ""}};
  std::set<Install> seen;
  std::vector<const Package*> reached;
  for (size_t i = 0; i < installs.size(); ++i) {
    for (const Install& next : required_by(installs[i], i == 0)) {
      if ((next.extra.empty() && next.package->manifest == package.manifest) || !seen.insert(next).second)
        continue;
      installs.push_back(next);
      if (next.extra.empty()) reached.push_back(next.package);
    }
  }
  return reached;
}

RequirementGraph::Libraries RequirementGraph::libraries_for(const Package& package) const {
  Libraries found;
  for (const Package* other : reached_from(package)) {
    for (const RecordedFile& library : libraries(*other)) found.emplace_back(library.path, other->name);
  }
  return found;
}

RequirementGraph::Libraries RequirementGraph::libraries_for(const Package& package,
                                                            const Strings& names) const {
  const FileLists& lists = *lists_.get([&] { return std::make_unique<FileLists>(files_, installed_); });
  // Most libraries that are missing are in no package at all, and then there is no need to follow anything.
  const auto is_listed = [&](const std::string& name) {
    return std::ranges::any_of(lists.that_may_list(name),
                               [&](const FileList* list) { return contains(list->content.bytes, name); });
  };
  if (std::ranges::none_of(names, is_listed)) return {};
  Libraries found = libraries_for(package);
  std::erase_if(found, [&](const auto& library) { return !has(names, base_name(library.first)); });
  return found;
}

}  // namespace ldwhy
