#include "diagnose/edit_advice.hpp"

#include "diagnose/wording.hpp"
#include "inventory/python_environment.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

std::string run_path_command(const Inquiry& inquiry, const std::string& path,
                             const std::vector<Edit>& edits) {
  const DynamicInfo& dynamic = *inquiry.inventory.system.images.open_named(path).dynamic;
  std::vector<std::string> entries;
  for (const Edit& edit : edits) add_once(entries, edit.value);
  for (const std::string_view kept : tokens(dynamic.run_path(), ":")) {
    if (std::ranges::none_of(edits, [&](const Edit& edit) { return edit.replaced == kept; }))
      add_once(entries, kept);
  }
  const std::string file = inquiry.quoted(path);
  // patchelf overwrites a run path in place, and the linker may have stored a symbol's name in its tail.
  const std::string removal =
      dynamic.run_path().empty() ? "" : format("patchelf --remove-rpath {} && ", file);
  return format("{}patchelf {}--set-rpath {} {}", removal, dynamic.rpath ? "--force-rpath " : "",
                shell_quoted(join(entries, ":")), file);
}

std::string python_package_of(const FileTree& files, const std::string& path) {
  const std::string root = import_root_of(files, path);
  if (root.empty()) return "";
  const std::string below = relative_path(root, files.canonical(std::string(directory_of(path))));
  const std::string name = below.substr(0, below.find('/'));
  return !name.empty() && files.exists(format("{}/{}/__init__.py", root, name)) ? name : "";
}

std::string patchelf_option(const Edit& edit) {
  using enum Edit::Kind;
  if (edit.kind == ReplaceNeeded)
    return format("--replace-needed {} {}", shell_quoted(*edit.replaced), shell_quoted(edit.value));
  return format("--{}-needed {}", edit.kind == AddNeeded ? "add" : "remove", shell_quoted(edit.value));
}

}  // namespace

std::string run_path_entry_for(const Inquiry& inquiry, const LoadedObject& user, const std::string& folder) {
  const std::string from = inquiry.files.canonical(user.origin);
  std::string to = inquiry.files.canonical(folder);
  const std::string relative = relative_path(from, to);
  const auto steps = tokens(relative, "/");
  const auto steps_up = static_cast<size_t>(std::ranges::count(steps, ".."));
  const bool unrelated = steps_up > 0 && tokens(from, "/").size() - steps_up < (steps_up == 1 ? 1 : 2);
  return unrelated ? to : join_path("$ORIGIN", relative);
}

std::string other_python_package(const Inquiry& inquiry, const LoadedObject& user,
                                 const std::string& library) {
  std::string package = python_package_of(inquiry.files, library);
  return user.path.empty() || package == python_package_of(inquiry.files, user.path) ? "" : package;
}

Edit run_path_edit(const Inquiry& inquiry, const LoadedObject& user, std::string_view folder) {
  return {Edit::Kind::AddToRunPath, user.path, run_path_entry_for(inquiry, user, std::string(folder))};
}

std::string edit_command(const Inquiry& inquiry, const std::vector<Edit>& edits) {
  std::vector<Edit> run_path_edits;
  std::vector<std::string> options;
  for (const Edit& edit : edits) {
    if (edit.kind == Edit::Kind::AddToRunPath) {
      run_path_edits.push_back(edit);
    } else {
      options.push_back(patchelf_option(edit));
    }
  }
  std::vector<std::string> commands;
  if (!run_path_edits.empty()) commands.push_back(run_path_command(inquiry, edits[0].file, run_path_edits));
  if (!options.empty())
    commands.push_back(format("patchelf {} {}", join(options, " "), inquiry.quoted(edits[0].file)));
  return join(commands, " && ");
}

void offer_edits(const Inquiry& inquiry, Finding& finding, std::vector<Edit> edits,
                 std::string_view condition) {
  finding.fixes.push_back(
      {format("without rebuilding{}{}, use ldwhy fix, or", condition.empty() ? "" : ", ", condition),
       edit_command(inquiry, edits)});
  finding.edits = std::move(edits);
}

void offer_run_path(const Inquiry& inquiry, Finding& finding, const LoadedObject& user,
                    const std::string& entry, const std::optional<std::string_view>& replaced) {
  if (user.path.empty()) return;
  finding.fixes.push_back({format("link {} with {}", name_of(user), shell_quoted("-Wl,-rpath," + entry))});
  offer_edits(inquiry, finding,
              {{Edit::Kind::AddToRunPath, user.path, entry, std::optional<std::string>(replaced)}});
}

}  // namespace ldwhy
