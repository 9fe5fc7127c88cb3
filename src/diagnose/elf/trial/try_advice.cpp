#include <utility>

#include "diagnose/elf/faults.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/elf/trial/proposal.hpp"
#include "diagnose/elf/trial/side_effects.hpp"
#include "diagnose/plan.hpp"
#include "findings/facts/advice.hpp"
#include "loader/simulate.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

class Adviser {
 public:
  Adviser(const LoadInquiry& inquiry, const Scenario& scenario, const Findings& findings)
      : inquiry_(inquiry), system_(inquiry.inventory.system), scenario_(scenario) {
    for (const Finding& finding : findings) append(sought_, finding.sought);
  }

  void settle(Finding& finding) {
    std::optional<Alteration> followed;
    for (Remedy& fix : std::exchange(finding.remedies, {})) {
      if (!fix.untried) {
        finding.remedies.push_back(std::move(fix));
        continue;
      }
      const Way* way = advise(*fix.untried, finding);
      if (way && (!way->change.edits.empty() || (!followed && !way->change.symlinks.empty())))
        followed = way->change;
    }
    // The faults behind this one are judged as if it had been cured somehow.
    if (!followed) {
      followed.emplace();
      for (const SoughtLibrary& library : finding.sought) {
        if (library.name == base_name(finding.missing) && !library.path.empty())
          followed->substitutes.emplace(finding.missing, library.path);
      }
    }
    so_far_ = so_far_.followed_by(*followed);
  }

  // Once every finding is settled, and so each file's run path is known.
  void write_commands() const {
    for (const auto& [finding, position, edits] : commands_) {
      Remedy& fix = finding->remedies[position];
      const std::string commands = patchelf_commands(inquiry_, edits, so_far_.edits);
      if (commands.empty()) {
        fix = fix.command.empty() ? remedy::use_fix(2) : remedy::then_use_fix(fix.advice).run(fix.command);
      } else if (fix.command.empty()) {
        fix = remedy::use_fix(1).run(commands);
      } else {
        fix.command += " && " + commands;
      }
    }
  }

 private:
  struct PendingCommand {
    Finding* finding;
    size_t position;
    std::vector<Edit> edits;
  };

  const Way* advise(const Proposal& proposal, Finding& finding) {
    if (std::ranges::any_of(proposal.ways, [](const Way& way) { return !way.change.edits.empty(); }))
      finding.edits.clear();
    for (const Way& way : proposal.ways) {
      if (std::ranges::any_of(way.change.edits, is_outside_root, &Edit::value)) continue;
      const Fact harm = harm_of(way, way.change, finding);
      if (!harm) {
        append(finding.remedies, way.remedies);
        if (!way.change.edits.empty()) advise_edits(way, finding);
        return &way;
      }
      if (&way == &proposal.ways.front()) finding.add(fact::is_no_cure(way.action, harm));
      if (!finding.objection && !way.change.edits.empty()) finding.objection = harm;
    }
    append(finding.remedies, proposal.otherwise);
    return nullptr;
  }

  void advise_edits(const Way& way, Finding& finding) {
    const std::vector<Edit>& edits = way.change.edits;
    finding.objection = reason_not_to_edit(system_, edits[0].file);
    if (finding.objection) return finding.add(fact::stated(finding.objection));
    if (way.change.symlinks.empty()) {
      finding.edits = edits;
      if (belongs_to_system(edits[0].file)) return;
      finding.remedies.push_back(remedy::use_fix(0));
    }
    if (const Fact harm = harm_of_coming_first(way, finding)) {
      finding.add(fact::must_come_last(harm));
      if (finding.remedies.size() > 1)
        finding.remedies.end()[-2] = remedy::as_last_library(finding.remedies.end()[-2].advice);
      return;
    }
    commands_.push_back({&finding, finding.remedies.size() - 1, edits});
  }

  // Any program on the machine may use it.
  bool belongs_to_system(const std::string& path) const {
    const auto package = inquiry_.root(path) == subject() ? std::nullopt : inquiry_.owner(path);
    return package && package->is_of_system();
  }

  Fact harm_of_coming_first(const Way& way, const Finding& finding) {
    Alteration change = way.change;
    for (Edit& edit : change.edits) edit.goes_first = edit.goes_first || edit.kind == Edit::Kind::AddNeeded;
    return change.edits == way.change.edits ? Fact() : harm_of(way, change, finding);
  }

  Fact harm_of(const Way& way, const Alteration& change, const Finding& finding) {
    std::vector<Witness> witnesses{{scenario_, sought_, way.foreign_folder}};
    if (!change.edits.empty()) append(witnesses, other_witnesses(change.edits[0].file));
    const Fact effect = side_effect_of(system_, so_far_, change, witnesses);
    return effect ? effect : shortfall_of(so_far_.followed_by(change), finding);
  }

  const std::vector<Witness>& other_witnesses(const std::string& edited) {
    return other_witnesses_.get(edited, [&] {
      const std::string real = inquiry_.root(edited);
      // A scan cannot afford this for every file. `fix` looks, whatever the depth.
      std::vector<Witness> witnesses;
      if (inquiry_.depth == Depth::Full) witnesses = other_users_of(inquiry_.inventory, real, subject());
      // Opened by its real path, a library that is reached through a symlink has another $ORIGIN.
      const bool is_linked_in = inquiry_.root(std::string(directory_of(edited))) != directory_of(real);
      if (is_linked_in && !system_.open_named(real).is_program())
        witnesses.push_back({{.openings = {{real}}}, sought_});
      return witnesses;
    });
  }

  // Empty if the change cures the finding.
  Fact shortfall_of(const Alteration& change, const Finding& finding) const {
    const AlteredSystem changed(system_, change);
    const auto process = simulate(changed.system(), change.applied_to(scenario_));
    for (const SoughtLibrary& library : finding.sought) {
      // The change may have put a symlink in its place that leads nowhere.
      const Binary* binary = changed.system().open(library.path).or_empty();
      if (!binary || !process->find_by_binary(*binary))
        return fact::would_not_take(inquiry_.shown(library.path));
    }
    const bool stays =
        !finding.loader_error.empty() && std::ranges::any_of(process->faults, [&](const Fault& fault) {
          return process->error_line(fault) == finding.loader_error &&
                 (fault.kind != FaultKind::Library || path_of(*process, *fault.object) == finding.object);
        });
    return stays ? fact::would_fail_alike() : Fact();
  }

  std::string subject() const { return inquiry_.root(subject_of(scenario_)); }

  const LoadInquiry& inquiry_;
  const TargetSystem& system_;
  const Scenario& scenario_;
  std::vector<SoughtLibrary> sought_;  // By all the findings, since one change may cure several.
  Alteration so_far_;
  std::vector<PendingCommand> commands_;
  Memo<std::vector<Witness>> other_witnesses_;
};

}  // namespace

void try_advice(const LoadInquiry& inquiry, const Scenario& scenario, Findings& findings) {
  if (findings.empty()) return;
  Adviser adviser(inquiry, scenario, findings);
  for (Finding& finding : findings) adviser.settle(finding);
  adviser.write_commands();
}

}  // namespace ldwhy
