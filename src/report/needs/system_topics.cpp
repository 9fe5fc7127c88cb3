#include "knowledge/library_names.hpp"
#include "report/needs/sheet.hpp"
#include "support/format.hpp"

// The processor, the runtimes and the distributions.
namespace ldwhy {
namespace {

std::string reason_for(const NeedsSheet& sheet, const VersionDemand& demand) {
  if (!demand.declared.empty()) return "declared by " + demand.declared;
  const bool shows_symbols =
      !demand.symbols.empty() && (!sheet.folds || (demand.askers.size() == 1 && !sheet.has_several_packages));
  return format("for {}{}", sheet.who(demand.askers), shows_symbols ? ": " + list_of(demand.symbols, 2) : "");
}

std::string version_line(const NeedsSheet& sheet, const VersionDemand& demand) {
  const std::string release = release_that_introduced(demand.version);
  return format("{}{}, {}", demand.version, release.empty() ? "" : format(" ({})", release),
                reason_for(sheet, demand));
}

// It shuts out a release that glibc and libstdc++ would admit.
bool decides_alone(const PlatformNeeds& needs, const VersionDemand& demand) {
  return std::ranges::any_of(needs.systems, [&](const SystemFit& fit) {
    const auto is_lacking = [&](const VersionDemand* one) { return one && has(fit.lacks, one->version); };
    return is_lacking(&demand) && !is_lacking(needs.glibc()) && !is_lacking(needs.libstdcxx());
  });
}

// No release is judged by it, so the reader has to.
bool is_left_to_reader(const PlatformNeeds& needs, const VersionDemand& demand) {
  const auto library = std::ranges::find(needs.libraries, demand.library, &OutsideLibrary::name);
  return matches_any_glob("GOMP_* GFORTRAN_*", demand.version) && library != needs.libraries.end() &&
         !library->is_optional;
}

}  // namespace

void write_processor(NeedsSheet& sheet) {
  const PlatformNeeds& needs = sheet.needs;
  if (!needs.cpu_level.empty())
    return sheet.say("Processor", format("{}, for {}", needs.cpu_level, sheet.who(needs.cpu_askers)));
  sheet.say("Processor",
            needs.machine +
                (needs.machine == "x86-64" && !needs.is_windows ? "; no file declares a higher level" : ""));
}

void write_runtimes(NeedsSheet& sheet) {
  const PlatformNeeds& needs = sheet.needs;
  if (needs.is_windows) {
    return sheet.say("Visual C++", needs.visual_cpp.empty()
                                       ? "no redistributable of 2015 or later"
                                       : format("redistributable {} or later, for {}", needs.visual_cpp,
                                                sheet.who(needs.visual_cpp_askers)));
  }
  const VersionDemand* glibc = needs.glibc();
  if (glibc) {
    const std::string marker =
        version_series(glibc->version) == "GLIBC" ? "" : format(" ({})", glibc->version);
    sheet.say("glibc",
              format("{}{}, {}", glibc_release_of(glibc->version), marker, reason_for(sheet, *glibc)));
  }
  std::vector<const VersionDemand*> others;
  for (const VersionDemand& demand : needs.versions) {
    if (demand.version == "GLIBC_PRIVATE") {
      sheet.say("glibc", "GLIBC_PRIVATE, which may change with any build, " + reason_for(sheet, demand));
    } else if (&demand != glibc && &demand != needs.libstdcxx()) {
      others.push_back(&demand);
    }
  }
  if (needs.libstdcxx()) sheet.say("libstdc++", version_line(sheet, *needs.libstdcxx()));
  // People know libstdc++ by this series, even where CXXABI decides.
  const auto known = std::ranges::find(others, "GLIBCXX",
                                       [](const VersionDemand* one) { return version_series(one->version); });
  if (known != others.end()) {
    sheet.say("libstdc++", version_line(sheet, **known));
    others.erase(known);
  }
  for (const VersionDemand* demand : others) {
    if (!sheet.folds || decides_alone(needs, *demand) || is_left_to_reader(needs, *demand))
      sheet.say("Versions", format("{}: {}", demand->library, version_line(sheet, *demand)));
  }
}

void write_systems(NeedsSheet& sheet) {
  if (sheet.needs.is_windows) return;
  std::vector<const SystemRelease*> admitted;
  std::vector<const SystemRelease*> refused;
  for (const SystemFit& fit : sheet.needs.systems)
    (fit.is_admitted() ? admitted : refused).push_back(fit.system);
  sheet.say("Admits", admitted.empty() ? "none of the distributions that ldwhy knows" : titles_of(admitted));
  if (refused.empty()) return;
  const bool is_by_libc =
      sheet.needs.libc == Libc::Musl && std::ranges::none_of(refused, &SystemRelease::has_musl);
  sheet.say("Shuts out", is_by_libc ? "every distribution with glibc" : titles_of(refused));
  const auto refuses_stack = [](const SystemFit& fit) { return has(fit.lacks, kExecutableStack); };
  if (std::ranges::any_of(sheet.needs.systems, refuses_stack))
    sheet.say("Shuts out", format("from glibc 2.{}, dlopen refuses the executable stack of {}",
                                  kFirstToRefuseExecutableStack, sheet.who(sheet.needs.stack_askers)));
  for (const SystemFit& fit : sheet.needs.systems) {
    if (!fit.is_admitted() && std::ranges::all_of(fit.lacks, is_shared_library_name))
      sheet.say("Shuts out",
                format("{} has no package with {}", fit.system->title(), list_of(fit.lacks, sheet.limit(2))));
  }
}

}  // namespace ldwhy
