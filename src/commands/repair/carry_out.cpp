#include "commands/repair/carry_out.hpp"

#include "commands/repair/replace_files.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/elf/trial/linkage.hpp"
#include "loader/elf/elf_system.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

Finding& add_note(Report& report, const std::string& path, const RepairedFile& file, std::string_view state,
                  const Inventory& inventory) {
  std::vector<std::string> steps;
  for (const Edit& edit : file.edits) add_once(steps, describe(edit));
  const std::string shown = inventory.system.files.shown(path);
  Finding note{.severity = Severity::Note,
               .cause = file.cause,
               .message = format("{} {}: {}", state, shown, join(steps, "; ")),
               .object = shown,
               .edits = file.edits,
               .root = path};
  for (const Package& package : inventory.owners.in_environment(path))
    note.evidence.push_back(format("Reinstalling {} undoes it.", package.describe()));
  const auto target = std::ranges::find(report.targets, file.target, &Target::path);
  return (target == report.targets.end() ? report.targets.front() : *target)
      .findings.emplace_back(std::move(note));
}

}  // namespace

Report show_plan(RepairPlan plan, const Inventory& inventory) {
  for (const auto& [path, file] : plan.files) add_note(plan.before, path, file, "would edit", inventory);
  if (plan.files.empty()) return std::move(plan.before);
  const auto still_failing = std::ranges::count_if(
      plan.after.targets, [](const Target& target) { return target.verdict != Verdict::Loads; });
  plan.before.targets.back().findings.push_back(
      {.severity = Severity::Note,
       .cause = Cause::Assumption,
       .message = format("nothing was changed; --write makes these edits, after which {}",
                         still_failing == 0
                             ? "all will load"
                             : count_of(static_cast<size_t>(still_failing), "file") + " will still fail"),
       .root = "--write"});
  return std::move(plan.before);
}

Report carry_out(RepairPlan plan, const Inventory& inventory) {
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
    if (!backup.empty())
      add_note(report, path, file, "edited", inventory)
          .evidence.push_back(
              format("The original is kept as {}{}.", backup,
                     is_privileged(inventory.system, path) ? ", without its privileges" : ""));
  }
  return report;
}

}  // namespace ldwhy
