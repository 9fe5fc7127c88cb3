#include "report/needs/sheet.hpp"

#include <limits>

#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool is_of_several_packages(const Askers& files) {
  return std::ranges::any_of(
      files, [&](const Asker& file) { return !file.package.empty() && file.package != files[0].package; });
}

}  // namespace

NeedsSheet::NeedsSheet(const PlatformNeeds& platform, bool is_folded)
    : needs(platform), folds(is_folded), has_several_packages(is_of_several_packages(platform.files)) {}

void NeedsSheet::say(std::string_view label, std::string text, std::string command) {
  if (topics.empty() || topics.back().label != label) topics.push_back({std::string(label), {}});
  topics.back().statements.push_back({std::move(text), std::move(command)});
}

size_t NeedsSheet::limit(size_t folded) const {
  return folds ? folded : std::numeric_limits<size_t>::max() / 2;
}

Strings NeedsSheet::names_of(const Askers& askers) const {
  Strings names;
  for (const Asker& asker : askers)
    add_once(names, has_several_packages && !asker.package.empty() ? asker.package : base_name(asker.path));
  return names;
}

std::string NeedsSheet::who(const Askers& askers) const {
  const Strings names = names_of(askers);
  if (askers.size() == 1 && names[0] == askers[0].package)
    return format("{} ({})", names[0], base_name(askers[0].path));
  return list_of(names, folds ? 2 : 2 * kFew);
}

std::string titles_of(const std::vector<const SystemRelease*>& systems) {
  std::string text;
  std::string_view last;
  for (const SystemRelease* system : systems) {
    text +=
        system->name == last ? format(", {}", system->release) : (text.empty() ? "" : "; ") + system->title();
    last = system->name;
  }
  return text;
}

std::string headline_of(const PlatformNeeds& needs) {
  if (needs.is_windows)
    return format("{} for Windows on {}", count_of(needs.files.size(), "file"), needs.machine);
  const char* libc = needs.libc == Libc::Musl ? " with musl" : " with glibc";
  return format("{} for {}{}", count_of(needs.files.size(), "file"), needs.machine,
                needs.libc ? libc : ", linked to no C library");
}

std::vector<Topic> topics_of(const PlatformNeeds& needs, bool folds) {
  NeedsSheet sheet(needs, folds);
  for (const auto write : {write_processor, write_runtimes, write_systems, write_libraries,
                           write_optional_libraries, write_pythons, write_torch, write_gpus})
    write(sheet);
  return std::move(sheet.topics);
}

}  // namespace ldwhy
