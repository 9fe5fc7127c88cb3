#include "diagnose/elf/edit_advice.hpp"
#include "diagnose/elf/elf_scene.hpp"
#include "diagnose/providers.hpp"
#include "findings/facts/symbols.hpp"
#include "knowledge/library_names.hpp"
#include "python/environment.hpp"
#include "support/paths.hpp"

namespace ldwhy {

void ElfScene::add(Finding& finding, const Providers& providers, const Strings& archives) const {
  Strings flags;
  std::vector<Edit> edits;
  Alteration assumed;
  for (const Provider& provider : providers) {
    flags.push_back(link_flag(*this, provider));
    edits.push_back({Edit::Kind::AddNeeded, object.path, std::string(provider.name())});
    if (!provider.is_shared()) continue;
    seek(inquiry, finding, provider.name(), provider.path);
    if ((provider.object && provider.object->stage <= object.stage) || finds(provider)) continue;
    if (const std::string package = other_python_package(files, object.path, provider.path);
        !package.empty()) {
      finding.add(fact::import_loads_locally(package));
      assumed.substitutes.emplace(provider.name(), provider.path);
    } else {
      add_once(edits, run_path_edit(inquiry, object, directory_of(provider.path)));
    }
  }
  const BuildAdvice in_the_build = [&](const std::string& run_path_flag) {
    Strings archive_names;
    for (const std::string& archive : archives) archive_names.emplace_back(base_name(archive));
    Remedies remedies;
    if (has(flags, "-lstdc++")) remedies.push_back(remedy::use_cxx_driver());
    remedies.push_back(
        remedy::put_after(trim(join(flags, " ") + ' ' + run_path_flag), archive_names, object.path));
    if (archives.size() == 1 && providers.size() == 1 && providers[0].is_shared() &&
        !is_toolchain_runtime(providers[0].name()))
      remedies.push_back(remedy::build_without(link_name(archives[0]), link_name(providers[0].name())));
    return remedies;
  };
  if (!std::ranges::all_of(providers, &Provider::is_shared))
    return append(finding.remedies, in_the_build(""));
  Proposal proposal = ways_to_reach(inquiry, finding, object, edits, in_the_build);
  for (Way& way : proposal.ways) way.change.substitutes = assumed.substitutes;
  proposal.otherwise = {remedy::build_in(object.path, providers[0].path)};
  propose(finding, std::move(proposal));
}

}  // namespace ldwhy
