#include "commands/repair/repair_plan.hpp"

#include <set>

#include "commands/repair/edited_copy.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/elf/trial/side_effects.hpp"
#include "diagnose/scan.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/repairs.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using Files = std::map<std::string, RepairedFile>;

// A library that is added or found can have faults of its own, which the next round cures.
constexpr int kMostRounds = 8;

bool is_same_fault(const Finding& one, const Finding& other) {
  return one.cause == other.cause && one.root == other.root && one.missing == other.missing &&
         (one.symbols.empty() || has(other.symbols, one.symbols[0].name, &SymbolName::name));
}

Alteration change_of(const Files& files) {
  Alteration change;
  for (const auto& [path, file] : files) change.contents.emplace(path, file.content);
  return change;
}

Fact why_no_edit_cures(Cause cause) {
  using enum Cause;
  switch (cause) {
    case NotInstalled:
    case OtherVariant:
    case RuntimeTooOld: return fact::library_is_not_here();
    case WrongCopy:
    case DuplicateRuntime:
    case OverwrittenFile: return fact::copy_must_be_chosen();
    case DamagedFile: return fact::loss_is_for_good();
    case SearchPath:
    case NoexecMount:
    case MissingInterpreter: return fact::cure_lies_outside();
    case Unexplained: return fact::cause_is_uncertain(false);
    default: return fact::takes_another_build();
  }
}

class Planner {
 public:
  Planner(const RepairRequest& request, const Checker& checker)
      : request_(request), checker_(checker), files_(checker.system().files) {}

  RepairPlan run() && {
    plan_.before = plan_.after = check(checker_);
    for (int round = 0; round < kMostRounds; ++round) {
      const Cures cures = choose_cures();
      if (cures.empty()) break;
      if (try_cures(cures) || cures.size() == 1) continue;
      // One bad cure must not cost the others.
      for (const auto& cure : cures) try_cures({cure});
    }
    say_why_findings_stay(plan_.before);
    say_why_findings_stay(plan_.after);
    return std::move(plan_);
  }

 private:
  struct Cure {
    std::vector<Edit> edits;
    Findings findings;
    std::string target;
  };
  using Cures = std::map<std::string, Cure>;  // By real path.

  Report check(const Checker& checker) const {
    Report report = check_paths(checker, request_.paths);
    std::erase_if(report.targets, [](const Target& target) { return is_left_by_fix(target.path); });
    if (request_.drop_ignored) request_.drop_ignored(report);
    return report;
  }

  std::string real_path_of(const std::string& typed) const {
    return files_.canonical(files_.from_user_path(typed));
  }

  bool is_named(const std::string& real_path) const {
    return std::ranges::any_of(
        request_.paths, [&](const std::string& typed) { return is_within(real_path, real_path_of(typed)); });
  }

  Fact objection_to(const Finding& finding) const {
    if (finding.edits.empty())
      return finding.objection ? finding.objection : why_no_edit_cures(finding.cause);
    if (finding.confidence == Confidence::Likely) return fact::cause_is_uncertain(true);
    for (const Edit& edit : finding.edits) {
      const std::string path = files_.canonical(edit.file);
      if (edit.kind == Edit::Kind::ClearExecutableStack && !request_.clears_executable_stack)
        return fact::stack_may_be_used();
      if (const auto refusal = refusals_.find(path); refusal != refusals_.end()) return refusal->second;
      if (is_left_by_fix(path)) return fact::is_backup(files_.shown(path));
      const Owner owner = is_named(path) ? Owner() : checker_.inventory().owners.of(path, true);
      if (owner && owner->is_of_system()) return fact::belongs_to_system(files_.shown(path));
    }
    return {};
  }

  // Each process has its own way to cure a file, and only one is taken in a round: if possible, the file's
  // own.
  Cures choose_cures() {
    Cures cures;
    for (Target& target : plan_.after.targets) {
      Findings findings = target.findings;
      add_stack_finding(target.path, findings);
      for (const Finding& finding : findings) {
        if (finding.severity == Severity::Note || objection_to(finding)) continue;
        for (Edit edit : finding.edits) {
          edit.file = files_.canonical(edit.file);
          Cure& cure = cures[edit.file];
          if (cure.edits.empty() || (cure.target != target.path && real_path_of(target.path) == edit.file))
            cure = {{}, {}, target.path};
          if (cure.target != target.path) continue;
          add_once(cure.edits, edit);
          cure.findings.push_back(finding);
        }
      }
    }
    return cures;
  }

  // The loader that refuses it may be another machine's.
  void add_stack_finding(const std::string& typed, Findings& findings) const {
    if (!request_.clears_executable_stack) return;
    const std::string path = real_path_of(typed);
    const Image* image = elf_of(checker_.system()).images.open(path).or_empty();
    if (!image || !image->dynamic || !image->wants_executable_stack() || plan_.files.contains(path)) return;
    findings.push_back({.cause = Cause::ExecutableStack,
                        .message = fact::wants_executable_stack(path, ""),
                        .object = typed,
                        .edits = {{Edit::Kind::ClearExecutableStack, path}},
                        .root = path});
  }

  // Always from the original, since each pass of patchelf adds a segment.
  RepairedFile repair(const std::string& path, const Cure& cure) const {
    const Image* original = elf_of(checker_.system()).images.open(path).or_empty();
    if (!original || !original->dynamic) throw Refusal{fact::is_not_editable(false)};
    if (disk::link_status(files_.to_user_path(path)).or_empty().id != original->status.id)
      throw Refusal{fact::is_not_editable(true)};
    if (const Fact reason = reason_not_to_edit(checker_.system(), path)) throw Refusal{reason};
    RepairedFile file{.cause = cure.findings[0].cause,
                      .modified = disk_marks_of(files_.to_user_path(path)).modified,
                      .target = cure.target};
    if (const auto earlier = plan_.files.find(path); earlier != plan_.files.end()) file = earlier->second;
    for (const Edit& edit : cure.edits) add_once(file.edits, edit);
    file.content = edited_copy(*original, file.edits);
    return file;
  }

  // The processes of all that was named, and of whatever lies around an edited library and loads it.
  std::vector<Witness> witnesses_of(const Cures& cures, const Checker& checker) const {
    std::vector<Witness> witnesses;
    std::set<std::string> named;
    for (const Target& target : plan_.after.targets) {
      const std::string path = files_.from_user_path(target.path);
      if (!checker.system().open(path)) continue;
      named.insert(files_.canonical(path));
      Witness& witness = witnesses.emplace_back(
          Witness{checker.plan_for(path, target.loaded ? Depth::Full : Depth::Scan).scenario});
      for (const Finding& finding : target.findings) append(witness.sought, finding.sought);
    }
    for (const auto& [path, cure] : cures) {
      for (Witness& other : other_users_of(checker_.inventory(), path, real_path_of(cure.target))) {
        if (named.insert(subject_of(other.scenario)).second) witnesses.push_back(std::move(other));
      }
    }
    return witnesses;
  }

  void require_success(const Cures& cures, const Report& now) const {
    for (const Target& target : now.targets) {
      const auto was = std::ranges::find(plan_.after.targets, target.path, &Target::path);
      if (was != plan_.after.targets.end() && target.verdict > was->verdict)
        throw Refusal{fact::trial_failed(target.path)};
      for (const auto& [path, cure] : cures) {
        if (cure.target == target.path &&
            std::ranges::find_first_of(cure.findings, target.findings, is_same_fault) != cure.findings.end())
          throw Refusal{fact::trial_failed("")};
      }
    }
  }

  // Adds all the cures to the plan, or none.
  bool try_cures(const Cures& cures) try {
    Files trial = plan_.files;
    for (const auto& [path, cure] : cures) trial.insert_or_assign(path, repair(path, cure));
    const Alteration change = change_of(trial);
    const AlteredSystem changed(checker_.system(), change);
    const Inventory inventory(changed.system(), checker_.inventory().search_trees);
    const Checker checker(inventory, checker_.settings());
    const Fact effect =
        side_effect_of(checker_.system(), change_of(plan_.files), change, witnesses_of(cures, checker));
    if (effect) throw Refusal{effect};
    Report now = check(checker);
    require_success(cures, now);
    plan_.files = std::move(trial);
    plan_.after = std::move(now);
    return true;
  } catch (const Refusal& refusal) {
    if (cures.size() == 1) refusals_.emplace(cures.begin()->first, refusal.objection);
    return false;
  }

  void say_why_findings_stay(Report& report) const {
    for (Target& target : report.targets) {
      // A refusal must not pass in silence where this machine's loader has no complaint.
      if (!has(target.findings, Cause::ExecutableStack, &Finding::cause))
        add_stack_finding(target.path, target.findings);

      for (Finding& finding : target.findings) {
        const bool is_planned = !finding.edits.empty() && std::ranges::all_of(finding.edits, [&](Edit edit) {
          edit.file = files_.canonical(edit.file);
          const auto file = plan_.files.find(edit.file);
          return file != plan_.files.end() && has(file->second.edits, edit);
        });
        if (finding.severity == Severity::Note || is_planned) continue;
        if (const Fact objection = objection_to(finding)) finding.add(fact::fix_declines(objection));
      }
    }
  }

  const RepairRequest& request_;
  const Checker& checker_;
  const FileTree& files_;
  RepairPlan plan_;
  std::map<std::string, Fact> refusals_;  // By real path.
};

}  // namespace

RepairPlan plan_repair(const RepairRequest& request, const Checker& checker) {
  return Planner(request, checker).run();
}

}  // namespace ldwhy
