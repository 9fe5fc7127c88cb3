#include "diagnose/edit_advice.hpp"

#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/elf/trial/linkage.hpp"
#include "diagnose/wording.hpp"
#include "python/environment.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using enum Edit::Kind;

std::string python_package_of(const FileTree& files, const std::string& path) {
  const std::string root = import_root_of(files, path);
  if (root.empty()) return "";
  const std::string below = relative_path(root, files.canonical(std::string(directory_of(path))));
  const std::string name = below.substr(0, below.find('/'));
  return !name.empty() && files.exists(format("{}/{}/__init__.py", root, name)) ? name : "";
}

std::string run_path_flag(const std::vector<Edit>& edits) {
  std::vector<std::string> entries;
  for (const Edit& edit : edits) {
    if (edit.kind == AddToRunPath) add_once(entries, edit.value);
  }
  if (entries.empty()) return "";
  const char* tag = std::ranges::any_of(edits, &Edit::is_inherited) ? "--disable-new-dtags," : "";
  return shell_quoted(format("-Wl,{}-rpath,{}", tag, join(entries, ":")));
}

std::string dependency_by_path(const Inquiry& inquiry, const LoadedObject& user,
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

std::vector<Edit> by_path(const Inquiry& inquiry, const Finding& finding, const LoadedObject& user,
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

std::string run_path_entry_for(const Inquiry& inquiry, const LoadedObject& user, const std::string& folder) {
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

std::string other_python_package(const Inquiry& inquiry, const LoadedObject& user,
                                 const std::string& library) {
  std::string package = python_package_of(inquiry.files, library);
  return user.path.empty() || package == python_package_of(inquiry.files, user.path) ? "" : package;
}

Edit run_path_edit(const Inquiry& inquiry, const LoadedObject& user, std::string_view folder) {
  return {AddToRunPath, user.path, run_path_entry_for(inquiry, user, std::string(folder))};
}

void seek(const Inquiry& inquiry, Finding& finding, std::string_view name, const std::string& path,
          bool displaces) {
  finding.sought.push_back({std::string(base_name(name)), inquiry.root(path), displaces});
}

void offer_edits(const Inquiry& inquiry, Finding& finding, std::vector<Edit> edits) {
  finding.edits = edits;
  propose(finding, {{way_of_editing(inquiry, std::move(edits), {})}});
}

Way way_of_editing(const Inquiry& inquiry, std::vector<Edit> edits, std::vector<Fix> in_the_build) {
  std::vector<std::string> steps;
  for (const Edit& edit : edits) steps.push_back(describe(edit));
  std::string action = format("In {}, to {}", base_name(inquiry.root(edits[0].file)), join(steps, " and "));
  return {std::move(action), {.edits = std::move(edits)}, std::move(in_the_build)};
}

BuildAdvice relink_with_run_path(const LoadedObject& user, std::string remark) {
  return [name = name_of(user), remark = std::move(remark)](const std::string& flag) {
    return std::vector<Fix>{{format("link {} with {}{}", name, flag, remark)}};
  };
}

Proposal ways_to_reach(const Inquiry& inquiry, const Finding& finding, const LoadedObject& user,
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

Way way_of_prepending(const Inquiry& inquiry, const std::string& variable, const std::string& path,
                      std::string advice) {
  const std::string_view present = inquiry.inventory.system.settings.variables.get(variable);
  const std::string real = inquiry.root(path);
  const std::string rest = present.empty() ? "" : format(":{}", present);
  const std::string shown = inquiry.files.shown(real);
  return {format("To put {} in {}", shown, variable),
          {.variables = {{variable, real + rest}}},
          {{std::move(advice), format("{}={}", variable, shell_quoted(shown + rest))}}};
}

}  // namespace ldwhy
