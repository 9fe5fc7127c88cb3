#include "diagnose/packages/history.hpp"

#include "findings/facts/installed.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"

namespace ldwhy {

std::optional<BuiltFor> history_of(const std::vector<const Binary*>& binaries) {
  std::vector<std::string_view> names;
  for (const Binary* binary : binaries) {
    // The history is that of the builds for Linux.
    if (!binary || binary->is_for_windows()) continue;
    binary->for_each_import([&](const Import& symbol) {
      if (symbol.version.empty() && !symbol.is_weak) names.push_back(symbol.name);
    });
  }
  return releases_exporting(names);
}

Fact range_of(const BuiltFor& built) {
  const bool is_open_below = built.reaches_oldest && !built.reaches_newest;
  return fact::release_range(built.releases[0],
                             built.releases.size() > 1 || is_open_below ? built.releases.back() : "",
                             is_open_below, built.reaches_newest);
}

void name_release_by_history(const Inventory& inventory, Target& target) {
  for (Finding& finding : target.findings) {
    const bool may_be_skew = finding.cause == Cause::VersionSkew || finding.cause == Cause::Unexplained ||
                             (finding.cause == Cause::CxxAbi && finding.providers.empty());
    if (!may_be_skew || finding.symbols.empty() || finding.is_of_packages) continue;
    const Binary* object =
        inventory.system.open(inventory.system.files.from_user_path(finding.object)).or_empty();
    if (is_dll_name(finding.object) || (object && object->is_for_windows())) continue;
    std::vector<std::string_view> lacking;
    for (const SymbolName& symbol : finding.symbols) lacking.push_back(symbol.name);
    auto built = releases_exporting(lacking);
    // What every release has is not lacking because of the release.
    if (!built || built->releases == recorded_releases(built->host)) continue;
    const auto whole = history_of(object);
    if (whole) built = whole;
    const File user = finding.object.empty() ? "the file" : finding.object;
    finding.add(fact::history_shows(user, built->host, range_of(*built), !whole && lacking.size() == 1));
    // With the host at hand, whatever was found there stands.
    if (!finding.providers.empty() && finding.confidence == Confidence::Proven) continue;
    finding.cause = Cause::VersionSkew;
    finding.confidence = Confidence::Likely;
    finding.message = fact::built_for_release({fact::product(user)}, built->host, range_of(*built), {}, "");
    const std::string requirement = built->reaches_newest
                                        ? format("{}>={}", built->host, built->releases[0])
                                        : format("{}=={}", built->host, built->releases.back());
    finding.remedies.insert(
        finding.remedies.begin(),
        remedy::install_host_release(built->host).run("pip install " + shell_quoted(requirement)));
  }
}

}  // namespace ldwhy
