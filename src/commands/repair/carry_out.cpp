#include "commands/repair/repair_plan.hpp"
#include "diagnose/elf/trial/alteration.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "findings/facts/repairs.hpp"
#include "os/replace_files.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// `backup` is empty for an edit that is only shown.
void add_note(Report& report, const std::string& path, const RepairedFile& file, const std::string& backup,
              const Inventory& inventory) {
  Facts steps;
  for (const Edit& edit : file.edits) add_once(steps, describe(edit));
  const std::string shown = inventory.system.files.shown(path);
  Finding note{.severity = Severity::Note,
               .cause = file.cause,
               .message = fact::is_edited(shown, steps, !backup.empty()),
               .object = shown,
               .edits = file.edits,
               .root = path};
  for (const Package& package : inventory.owners.in_environment(path))
    note.add(fact::reinstalling_undoes(package));
  if (!backup.empty()) note.add(fact::original_is_kept(backup, is_privileged(inventory.system, path)));
  const auto target = std::ranges::find(report.targets, file.target, &Target::path);
  (target == report.targets.end() ? report.targets.front() : *target).findings.push_back(std::move(note));
}

Report show_plan(RepairPlan plan, const Inventory& inventory) {
  for (const auto& [path, file] : plan.files) add_note(plan.before, path, file, "", inventory);
  const auto failing = std::ranges::count_if(
      plan.after.targets, [](const Target& target) { return target.verdict != Verdict::Loads; });
  if (!plan.files.empty())
    plan.before.targets.back().findings.push_back(assumption_note(fact::nothing_was_changed(failing)));
  return std::move(plan.before);
}

}  // namespace

Report carry_out(RepairPlan plan, const Inventory& inventory, bool writes) {
  if (!writes) return show_plan(std::move(plan), inventory);
  const FileTree& files = inventory.system.files;
  std::vector<Replacement> replacements;
  for (const auto& [path, file] : plan.files)
    replacements.push_back({files.to_user_path(path),
                            elf_of(inventory.system).images.open_named(path).status.id, file.modified,
                            file.content.bytes});
  Report report = std::move(plan.after);
  try {
    replace_files(replacements);
  } catch (const std::runtime_error& error) {
    report = std::move(plan.before);
    const bool is_untouched =
        std::ranges::all_of(replacements, [](const Replacement& one) { return one.backup.empty(); });
    report.problems.push_back(
        format("{}; {} changed", error.what(), is_untouched ? "nothing was" : "only the files listed were"));
  }
  auto replacement = replacements.begin();
  for (const auto& [path, file] : plan.files) {
    const std::string& backup = (replacement++)->backup;
    if (!backup.empty()) add_note(report, path, file, backup, inventory);
  }
  return report;
}

}  // namespace ldwhy
