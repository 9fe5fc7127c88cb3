#include "commands/needs/passes.hpp"
#include "knowledge/library_names.hpp"
#include "python/modules.hpp"
#include "python/wheel_tags.hpp"
#include "python/windows/layout.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// The interpreters that can import the modules, by the tags of their wheels or else by their names.
namespace ldwhy {
namespace {

// What admits a release this late admits every later one.
constexpr int kFarthestMinor = 40;

using Releases = std::set<std::string>;

// Each kind of interpreter, from its latest release back.
const std::vector<Strings>& kinds_of_python() {
  static const std::vector<Strings> kinds = [] {
    std::vector<Strings> all;
    for (const std::string_view pattern : {"3.#", "3.#t", "pypy3.#"}) {
      Strings& releases = all.emplace_back();
      for (int minor = kFarthestMinor; minor >= 0; --minor)
        releases.push_back(replace_all(pattern, "#", std::to_string(minor)));
    }
    all.push_back({"", "2.7", "pypy2.7"});
    return all;
  }();
  return kinds;
}

Releases admitted_by(const Strings& tags) {
  Releases releases;
  for (const std::string& text : tags) {
    const InterpreterTag tag(text);
    if (tag.is_for_any_python()) return {};
    for (const Strings& kind : kinds_of_python()) {
      for (const std::string& release : kind) {
        if (!release.empty() && tag.admits(release)) releases.insert(release);
      }
    }
  }
  return releases;
}

Strings tags_of_wheel(const ShippedPart& part) {
  if (part.shipment->kind != Shipment::Kind::Files) return part.shipment->interpreter_tags;
  if (!part.owner || !part.owner->package->is_wheel()) return {};
  const auto file = part.system().files.read(join_path(directory_of(part.owner->package->manifest), "WHEEL"));
  return file ? read_wheel_tags("", file->bytes).interpreters : Strings();
}

Releases admitted_by_file(const ShippedPart& part) {
  const ModuleFile file(part.path);
  if (file.is_for_one_interpreter() && !file.release().empty()) return {file.release()};
  for (const std::string_view need : part.binary->needs()) {
    if (need.starts_with("libpython") && !python_version_in(need).empty() && has(part.outside, need))
      return {python_version_in(need)};
    if (is_dll_name(need) && !python_version_of_dll(need).empty()) return {python_version_of_dll(need)};
  }
  if (file.stable_abi() == "abi3t")
    return admitted_by({format("cp3{0}-abi3t", kFirstWithAbi3t), format("cp3{0}-abi3", kFirstWithAbi3t)});
  const bool is_module = file.is_tagged() || has_init_function(*part.binary, file.module);
  return is_module ? admitted_by({"cp30-abi3"}) : Releases();
}

PythonRange range_from(Releases releases) {
  PythonRange range;
  for (const Strings& kind : kinds_of_python()) {
    const auto gap =
        std::ranges::find_if(kind, [&](const std::string& release) { return releases.erase(release) == 0; });
    if (gap != kind.begin()) range.onwards.push_back(gap == kind.end() ? "3" : *std::prev(gap));
  }
  range.releases.assign(releases.begin(), releases.end());
  std::ranges::sort(range.releases,
                    [](const auto& one, const auto& other) { return compare_naturally(one, other) < 0; });
  return range;
}

// Builds of one wheel or module, of which an interpreter needs any one.
struct Builds {
  Releases releases;
  Askers askers;
};

}  // namespace

void find_pythons(const Parts& parts, PlatformNeeds& needs) {
  std::map<std::pair<const Shipment*, const PartOwner*>, Releases> by_wheel;
  std::map<std::string, Builds> all;
  for (const ShippedPart* part : parts) {
    const auto [wheel, is_new] = by_wheel.try_emplace({part->shipment, part->owner});
    if (is_new) wheel->second = admitted_by(tags_of_wheel(*part));
    const bool is_tagged = !wheel->second.empty();
    if (is_tagged && (!is_new || !part->owner)) continue;
    const Releases releases = is_tagged ? wheel->second : admitted_by_file(*part);
    if (releases.empty()) continue;
    const std::string module = is_tagged ? "" : imported_name(part->system().files, part->path);
    Builds& builds = all[format("{}/{}", part->owner ? part->owner->name : "", module)];
    builds.releases.insert(releases.begin(), releases.end());
    builds.askers.push_back(part->asker);
  }
  if (all.empty()) return;
  Releases common = all.begin()->second.releases;
  for (const auto& entry : all) {
    const Builds& builds = entry.second;
    std::erase_if(common, [&](const std::string& release) { return !builds.releases.contains(release); });
    const PythonRange range = range_from(builds.releases);
    if (!has(needs.python_demands, range, &PythonDemand::range)) needs.python_demands.push_back({range});
    append(std::ranges::find(needs.python_demands, range, &PythonDemand::range)->askers, builds.askers);
  }
  needs.pythons = range_from(common);
}

}  // namespace ldwhy
