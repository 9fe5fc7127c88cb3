#include "diagnose/elf/edit_advice.hpp"

#include "diagnose/elf/trial/file_traits.hpp"
#include "findings/facts/advice.hpp"
#include "loader/elf/elf_process.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using enum Edit::Kind;

std::string run_path_flag(const std::vector<Edit>& edits) {
  Strings entries;
  for (const Edit& edit : edits) {
    if (edit.kind == AddToRunPath) add_once(entries, edit.value);
  }
  if (entries.empty()) return "";
  const char* tag = std::ranges::any_of(edits, &Edit::is_inherited) ? "--disable-new-dtags," : "";
  return shell_quoted(format("-Wl,{}-rpath,{}", tag, join(entries, ":")));
}

std::string dependency_by_path(const LoadInquiry& inquiry, const LoadedObject& user,
                               const SoughtLibrary& library) {
  const std::string folder(directory_of(library.path));
  // The soname link outlasts an upgrade.
  const bool has_link = inquiry.files.is_same_file(join_path(folder, library.name), library.path);
  // musl expands no $ORIGIN in a dependency, and glibc none in the name of a version's library.
  const bool must_be_absolute =
      inquiry.process.is_musl() ||
      std::ranges::any_of(dynamic_of(user).versions.needed(),
                          [&](const Version& version) { return base_name(version.file) == library.name; });
  return join_path(must_be_absolute ? folder : run_path_entry_for(inquiry, user, folder),
                   has_link ? library.name : base_name(library.path));
}

std::vector<Edit> by_path(const LoadInquiry& inquiry, const Finding& finding, const LoadedObject& user,
                          std::vector<Edit> edits) {
  std::erase_if(edits, [](const Edit& edit) { return edit.kind == AddToRunPath; });
  for (const SoughtLibrary& library : finding.sought) {
    std::string path = dependency_by_path(inquiry, user, library);
    if (const auto named = std::ranges::find(edits, library.name, &Edit::value); named != edits.end()) {
      named->value = std::move(path);
    } else {
      edits.push_back({ReplaceNeeded, user.path, std::move(path), library.name});
    }
  }
  return edits;
}

}  // namespace

std::string run_path_entry_for(const LoadInquiry& inquiry, const LoadedObject& user,
                               const std::string& folder) {
  const std::string from = inquiry.files.canonical(user.origin);
  std::string to = inquiry.files.canonical(folder);
  const std::string relative = relative_path(from, to);
  const auto steps = tokens(relative, "/");
  const auto steps_up = static_cast<size_t>(std::ranges::count(steps, ".."));
  const bool unrelated = steps_up > 0 && tokens(from, "/").size() - steps_up < (steps_up == 1 ? 1 : 2);
  // For all but its owner, the loader drops the $ORIGIN of a privileged program.
  const bool is_secure = is_privileged(inquiry.inventory.system, inquiry.process.program().path);
  return unrelated || is_secure ? to : join_path("$ORIGIN", relative);
}

Edit run_path_edit(const LoadInquiry& inquiry, const LoadedObject& user, std::string_view folder) {
  return {AddToRunPath, user.path, run_path_entry_for(inquiry, user, std::string(folder))};
}

void seek(const LoadInquiry& inquiry, Finding& finding, std::string_view name, const std::string& path,
          bool displaces) {
  finding.sought.push_back({std::string(base_name(name)), inquiry.root(path), displaces});
}

void offer_edits(const LoadInquiry& inquiry, Finding& finding, std::vector<Edit> edits) {
  finding.edits = edits;
  propose(finding, {{way_of_editing(inquiry, std::move(edits), {})}});
}

Way way_of(const Remedy& remedy, Alteration change) {
  return {fact::to_follow(remedy.advice), std::move(change), {remedy}};
}

Way way_of_editing(const LoadInquiry& inquiry, std::vector<Edit> edits, Remedies in_the_build) {
  Facts steps;
  for (const Edit& edit : edits) steps.push_back(describe(edit));
  return {fact::to_edit(inquiry.root(edits[0].file), steps),
          {.edits = std::move(edits)},
          std::move(in_the_build)};
}

BuildAdvice relink_with_run_path(const LoadedObject& user, RunPathRemark remark) {
  return [&user, remark](const std::string& flag) {
    return Remedies{remedy::link_with_run_path(user.path, flag, static_cast<Number>(remark))};
  };
}

Proposal ways_to_reach(const LoadInquiry& inquiry, const Finding& finding, const LoadedObject& user,
                       const std::vector<Edit>& edits, const BuildAdvice& in_the_build) {
  const std::string flag = run_path_flag(edits);
  Proposal proposal{{way_of_editing(inquiry, edits, in_the_build(flag))}};
  if (flag.empty() || finding.sought.empty()) return proposal;
  // A RUNPATH switches off the RPATH that the file inherits.
  if (dynamic_of(user).run_path().empty()) {
    std::vector<Edit> inherited = edits;
    for (Edit& edit : inherited) edit.is_inherited = edit.kind == AddToRunPath;
    proposal.ways.push_back(way_of_editing(inquiry, inherited, in_the_build(run_path_flag(inherited))));
  }
  proposal.ways.push_back(way_of_editing(inquiry, by_path(inquiry, finding, user, edits), {}));
  return proposal;
}

Way way_of_prepending(const LoadInquiry& inquiry, const std::string& variable, const Strings& paths,
                      const Remedy& advice) {
  const std::string_view present = inquiry.inventory.system.settings.variables.get(variable);
  Strings reals;
  Strings shown_paths;
  for (const std::string& path : paths)
    shown_paths.push_back(inquiry.files.shown(reals.emplace_back(inquiry.root(path))));
  const std::string real = join(reals, ":");

  const std::string rest = present.empty() ? "" : format(":{}", present);
  const std::string shown = join(shown_paths, ":");
  return {fact::to_prepend(shown, variable),
          {.variables = {{variable, real + rest}}},
          {advice.run(format("{}={}", variable, shell_quoted(shown + rest)))}};
}

}  // namespace ldwhy
