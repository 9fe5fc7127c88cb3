#include "commands/needs/needs.hpp"

#include "commands/needs/passes.hpp"

namespace ldwhy {
namespace {

struct Platform {
  std::string machine;
  std::optional<Libc> libc{};
  bool is_windows = false;
  auto operator<=>(const Platform&) const = default;
};

Platform platform_of_part(const ShippedPart& part) {
  return {part.binary->machine(), part.marks.libc, part.binary->is_for_windows()};
}

void find_cpu_level(const Parts& parts, PlatformNeeds& needs) {
  for (const ShippedPart* part : parts) {
    const std::string& level = part->marks.cpu_level;
    // The loader takes such a copy only where it suits.
    if (level.empty() || level < needs.cpu_level ||
        (contains(part->path, "/glibc-hwcaps/") && !part->is_named))
      continue;
    if (level != needs.cpu_level) needs.cpu_askers.clear();
    needs.cpu_level = level;
    needs.cpu_askers.push_back(part->asker);
  }
}

constexpr std::array kPasses{find_cpu_level, find_outside_libraries, find_versions,      find_redistributable,
                             find_systems,   find_pythons,           find_torch_releases};

// A file that shows no C library goes with the most of those beside it that do.
std::map<Platform, Parts> sort_by_platform(const PartList& list) {
  std::map<std::pair<const Shipment*, Platform>, size_t> counts;
  for (const ShippedPart& part : list.all) {
    const Platform platform = platform_of_part(part);
    ++counts[{part.shipment, platform}];
    ++counts[{nullptr, platform}];
  }
  std::map<Platform, Parts> sorted;
  for (const ShippedPart& part : list.all) {
    Platform platform = platform_of_part(part);
    for (const Shipment* among : {part.shipment, static_cast<const Shipment*>(nullptr)}) {
      const size_t glibc = counts[{among, {platform.machine, Libc::Glibc}}];
      const size_t musl = counts[{among, {platform.machine, Libc::Musl}}];
      if (!platform.libc && !platform.is_windows && glibc + musl > 0)
        platform.libc = musl > glibc ? Libc::Musl : Libc::Glibc;
    }
    sorted[platform].push_back(&part);
  }
  return sorted;
}

// Debuggers and installers carry a few files for other platforms, which nothing opens here.
bool is_stray(const Parts& parts) {
  const std::set<const ShippedPart*> these(parts.begin(), parts.end());
  return std::ranges::all_of(parts, [&](const ShippedPart* part) {
    if (part->is_named || !part->owner) return false;
    const Parts& fellows = part->owner->parts;
    return 2 * std::ranges::count_if(fellows,
                                     [&](const ShippedPart* other) { return these.contains(other); }) <
           std::ssize(fellows);
  });
}

}  // namespace

Needs find_needs(const Shipments& shipments) {
  Needs needs;
  PartList list;
  for (const Shipment& shipment : shipments) {
    add_once(needs.inputs, shipment.typed);
    for (const ListedFile& file : shipment.listing.files) list.add(shipment, file);
    for (const std::string& problem : shipment.listing.problems) add_once(list.problems, problem);
  }
  find_suppliers(list);
  find_dll_suppliers(list);
  needs.problems = list.problems;
  for (const auto& [platform, parts] : sort_by_platform(list)) {
    PlatformNeeds& found =
        needs.platforms.emplace_back(PlatformNeeds{platform.machine, platform.libc, platform.is_windows});
    for (const ShippedPart* part : parts) found.files.push_back(part->asker);
    found.is_stray = is_stray(parts);
    for (const auto pass : kPasses) pass(parts, found);
    find_gpus(parts, found, needs.problems);
  }
  std::ranges::stable_sort(needs.platforms, std::greater(),
                           [](const PlatformNeeds& one) { return one.files.size(); });
  if (!needs.platforms.empty()) needs.platforms[0].is_stray = false;
  return needs;
}

}  // namespace ldwhy
