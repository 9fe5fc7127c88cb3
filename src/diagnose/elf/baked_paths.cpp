#include "diagnose/elf/edit_advice.hpp"
#include "diagnose/elf/faults.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/library_names.hpp"
#include "loader/elf/elf_process.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"

namespace ldwhy {

void offer_finding_by_name(const LoadInquiry& inquiry, Finding& finding, const LoadedObject& user,
                           std::string_view written, const std::string& copy) {
  const std::string name(base_name(written));
  std::vector<Edit> edits{{Edit::Kind::ReplaceNeeded, user.path, name, std::string(written)}};
  if (!copy.empty()) {
    seek(inquiry, finding, name, copy);
    if (inquiry.process.file_found(user, name) != inquiry.root(copy))
      edits.push_back(run_path_edit(inquiry, user, directory_of(copy)));
  }
  Proposal proposal = ways_to_reach(inquiry, finding, user, edits, [&](const std::string& flag) {
    return Remedies{remedy::give_soname(name, user.path, flag, false)};
  });
  // A path that works is not cured by another.
  if (finding.severity == Severity::Warning && proposal.ways.size() > 1) proposal.ways.pop_back();
  proposal.otherwise = {remedy::give_soname(name, user.path, "", true)};
  propose(finding, std::move(proposal));
}

void audit_paths(const LoadInquiry& inquiry, Findings& findings) {
  const LoadedObject& target = *inquiry.process.target;
  const auto warn = [&](std::string_view about, Fact message, Fact evidence) -> Finding& {
    Finding& finding = findings.emplace_back(inquiry.warning(Cause::BakedPath, target, std::move(message)));
    finding.root.append(" ").append(about);
    finding.add(std::move(evidence));
    return finding;
  };
  for (const std::string_view entry : target.binary->search_folders()) {
    // A privileged program can have no other kind than absolute ones.
    if (starts_at_origin(entry) ||
        (is_absolute(entry) && is_privileged(inquiry.inventory.system, target.path)))
      continue;
    Finding& finding = warn(entry,
                            fact::has_fixed_entry(dynamic_of(target).runpath ? "RUNPATH" : "RPATH",
                                                  target.path, entry, is_absolute(entry)),
                            fact::entry_is_fragile(is_absolute(entry)));
    const std::string relative =
        is_absolute(entry) ? run_path_entry_for(inquiry, target, std::string(entry)) : "";
    if (!starts_at_origin(relative)) {
      finding.add(remedy::reach_from_origin(is_absolute(entry)));
    } else {
      propose(finding, ways_to_reach(inquiry, finding, target,
                                     {{Edit::Kind::AddToRunPath, target.path, relative, std::string(entry)}},
                                     relink_with_run_path(target)));
    }
  }
  const auto needs = target.binary->needs();
  for (size_t i = 0; i < target.requests.size(); ++i) {
    const std::string_view written = needs[std::min(i, needs.size() - 1)];
    if (!target.requests[i]->object || !has_slash(written) || written.starts_with('$')) continue;
    offer_finding_by_name(
        inquiry, warn(written, fact::needs_by_path(target.path, written), fact::path_is_not_searched(false)),
        target, written, target.requests[i]->object->path);
  }
  if (target.binary->own_name().empty() && !target.binary->is_program() &&
      init_functions_of(*target.binary).empty()) {
    Finding& finding = warn("soname", fact::has_no_soname(target.path), fact::path_would_be_recorded());
    finding.add(remedy::give_soname(name_of(target), "", "", false));
    offer_patchelf(inquiry, finding, target.path, "--set-soname", name_of(target));
  }
}

}  // namespace ldwhy
