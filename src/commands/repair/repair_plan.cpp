#include "commands/repair/repair_plan.hpp"

#include <set>

#include "commands/repair/edited_copy.hpp"
#include "commands/repair/refusal.hpp"
#include "commands/repair/vet_copy.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/elf/trial/other_users.hpp"
#include "diagnose/scan.hpp"
#include "files/disk_tree.hpp"
#include "knowledge/library_names.hpp"
#include "loader/elf/elf_system.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Files = std::map<std::string, RepairedFile>;

// A library that is added or found can have faults of its own, which the next round cures.
constexpr int kMostRounds = 8;

bool is_same_fault(const Finding& one, const Finding& other) {
  return one.cause == other.cause && one.root == other.root && one.missing == other.missing &&
         (one.symbols.empty() ||
          std::ranges::count(other.symbols, one.symbols[0].name, &SymbolName::name) > 0);
}

Alteration change_of(const Files& files) {
  Alteration change;
  for (const auto& [path, file] : files) change.contents.emplace(path, file.content);
  return change;
}

std::string_view why_no_edit_cures(Cause cause) {
  using enum Cause;
  switch (cause) {
    case NotInstalled:
    case OtherVariant:
    case RuntimeTooOld:
      return "the library that it needs is not here, and another release cannot stand in for it";
    case WrongCopy:
    case DuplicateRuntime:
    case OverwrittenFile: return "which copy to keep is not for an edit of one file to decide";
    case DamagedFile: return "what the file has lost cannot be made up";
    case SearchPath:
    case NoexecMount:
    case MissingInterpreter: return "the cure lies outside the file";
    case Unexplained: return "the cause is not known";
    default: return "it takes another build, not an edit of the dependencies or the run path";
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
    std::vector<Finding> findings;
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
    return std::ranges::any_of(request_.paths, [&](const std::string& typed) {
      const std::string named = real_path_of(typed);
      return named == real_path || is_within(real_path, named);
    });
  }

  // Empty if there is none.
  std::string objection_to(const Finding& finding) const {
    if (finding.edits.empty())
      return finding.objection.empty() ? std::string(why_no_edit_cures(finding.cause)) : finding.objection;
    if (finding.confidence == Confidence::Likely) return "the cause is only likely";
    for (const Edit& edit : finding.edits) {
      const std::string path = files_.canonical(edit.file);
      if (edit.kind == Edit::Kind::ClearExecutableStack && !request_.clears_executable_stack)
        return "some code does run on the stack, so the flag is cleared only with --clear-executable-stack";
      if (const auto refusal = refusals_.find(path); refusal != refusals_.end()) return refusal->second;
      if (is_left_by_fix(path)) return format("{} is a backup", files_.shown(path));
      if (!is_named(path) && checker_.inventory().owners.in_dpkg(path))
        return format("{} belongs to the system, and is edited only if it is named", files_.shown(path));
    }
    return "";
  }

  // Each process has its own way to cure a file, and only one is taken in a round: if possible, the file's
  // own.
  Cures choose_cures() {
    Cures cures;
    for (Target& target : plan_.after.targets) {
      std::vector<Finding> findings = target.findings;
      if (request_.clears_executable_stack) add_stack_finding(target.path, findings);
      for (const Finding& finding : findings) {
        if (finding.severity == Severity::Note || !objection_to(finding).empty()) continue;
        for (Edit edit : finding.edits) {
          edit.file = files_.canonical(edit.file);
          Cure& cure = cures.try_emplace(edit.file, Cure{{}, {}, target.path}).first->second;
          if (cure.target != target.path && real_path_of(target.path) == edit.file)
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
  void add_stack_finding(const std::string& typed, std::vector<Finding>& findings) const {
    const std::string path = real_path_of(typed);
    const Image* image = *elf_of(checker_.system()).images.open(path);
    if (!image || !image->dynamic || !image->wants_executable_stack() || plan_.files.contains(path)) return;
    findings.push_back({.cause = Cause::ExecutableStack,
                        .message = format("{} asks for an executable stack", base_name(path)),
                        .object = typed,
                        .edits = {{Edit::Kind::ClearExecutableStack, path}},
                        .root = path});
  }

  // Always from the original, since each pass of patchelf adds a segment.
  RepairedFile repair(const std::string& path, const Cure& cure) const {
    const Image* original = *elf_of(checker_.system()).images.open(path);
    if (!original || !original->dynamic) throw Refusal("it is not a sound dynamic ELF file");
    if (DiskTree().link_status(files_.to_user_path(path))->id != original->status.id)
      throw Refusal("it lies inside an archive; unpack that first");
    if (const std::string reason = reason_not_to_edit(checker_.system(), path); !reason.empty())
      throw Refusal(reason);
    const auto earlier = plan_.files.find(path);
    RepairedFile file = earlier != plan_.files.end()
                            ? earlier->second
                            : RepairedFile{{},
                                           {},
                                           cure.findings[0].cause,
                                           disk_marks_of(files_.to_user_path(path)).modified,
                                           cure.target};
    for (const Edit& edit : cure.edits) add_once(file.edits, edit);
    file.content = edited_copy(*original, file.edits);
    vet_copy(*original, Image(file.content, original->status), file.edits);
    return file;
  }

  // The processes of all that was named, and of whatever lies around an edited library and loads it.
  std::vector<Witness> witnesses_of(const Cures& cures, const Checker& checker) const {
    std::vector<Witness> witnesses;
    std::set<std::string> named;
    for (const Target& target : plan_.after.targets) {
      const std::string path = files_.from_user_path(target.path);
      if (!*elf_of(checker.system()).images.open(path)) continue;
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

  // Empty if the cures have worked.
  std::string shortcoming_of(const Cures& cures, const Report& now) const {
    for (const Target& target : now.targets) {
      const auto was = std::ranges::find(plan_.after.targets, target.path, &Target::path);
      if (was != plan_.after.targets.end() && target.verdict > was->verdict)
        return format("the edit was tried on a copy, and made {} worse", target.path);
      for (const auto& [path, cure] : cures) {
        if (cure.target == target.path &&
            std::ranges::find_first_of(cure.findings, target.findings, is_same_fault) != cure.findings.end())
          return "the edit was tried on a copy, and the finding stayed";
      }
    }
    return "";
  }

  // Adds all the cures to the plan, or throws Refusal.
  void adopt(const Cures& cures) {
    Files trial = plan_.files;
    for (const auto& [path, cure] : cures) trial.insert_or_assign(path, repair(path, cure));
    const Alteration change = change_of(trial);
    const AlteredSystem changed(checker_.system(), change);
    const Inventory inventory(changed.system(), checker_.inventory().search_trees);
    const Checker checker(inventory, checker_.settings());
    const std::string effect =
        side_effect_of(checker_.system(), change_of(plan_.files), change, witnesses_of(cures, checker));
    if (!effect.empty()) throw Refusal(effect);
    Report now = check(checker);
    if (const std::string shortcoming = shortcoming_of(cures, now); !shortcoming.empty())
      throw Refusal(shortcoming);
    plan_.files = std::move(trial);
    plan_.after = std::move(now);
  }

  bool try_cures(const Cures& cures) {
    try {
      adopt(cures);
      return true;
    } catch (const Refusal& refusal) {
      if (cures.size() == 1) refusals_.emplace(cures.begin()->first, refusal.what());
      return false;
    }
  }

  void say_why_findings_stay(Report& report) const {
    for (Target& target : report.targets) {
      // A refusal must not pass in silence where this machine's loader has no complaint.
      const bool has_stack_finding =
          std::ranges::count(target.findings, Cause::ExecutableStack, &Finding::cause) > 0;
      if (request_.clears_executable_stack && !has_stack_finding)
        add_stack_finding(target.path, target.findings);

      for (Finding& finding : target.findings) {
        const bool is_planned = !finding.edits.empty() && std::ranges::all_of(finding.edits, [&](Edit edit) {
          edit.file = files_.canonical(edit.file);
          const auto file = plan_.files.find(edit.file);
          return file != plan_.files.end() && has(file->second.edits, edit);
        });
        const std::string objection =
            finding.severity == Severity::Note || is_planned ? "" : objection_to(finding);
        if (!objection.empty()) finding.evidence.push_back(format("ldwhy fix declines: {}.", objection));
      }
    }
  }

  const RepairRequest& request_;
  const Checker& checker_;
  const FileTree& files_;
  RepairPlan plan_;
  std::map<std::string, std::string> refusals_;  // By real path.
};

}  // namespace

RepairPlan plan_repair(const RepairRequest& request, const Checker& checker) {
  return Planner(request, checker).run();
}

}  // namespace ldwhy
