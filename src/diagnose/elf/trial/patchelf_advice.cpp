#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/elf/trial/proposal.hpp"
#include "findings/facts/advice.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

using enum Edit::Kind;

std::string run_path_command(const LoadInquiry& inquiry, const std::string& path, std::vector<Edit> edits) {
  std::erase_if(edits, [&](const Edit& edit) { return inquiry.root(edit.file) != inquiry.root(path); });
  const Linkage before = linkage_of(elf_of(inquiry.inventory.system).images.open_named(path));
  const Linkage after = edited(before, edits);
  const std::string file = inquiry.quoted(path);
  // patchelf overwrites a run path in place, and the linker may have stored a symbol's name in its tail.
  const std::string removal = before.run_path.empty() ? "" : format("patchelf --remove-rpath {} && ", file);
  return format("{}patchelf {}--set-rpath {} {}", removal, after.is_inherited ? "--force-rpath " : "",
                shell_quoted(after.run_path), file);
}

std::string option_for(const Edit& edit) {
  if (edit.kind == ReplaceNeeded)
    return format("--replace-needed {} {}", shell_quoted(*edit.replaced), shell_quoted(edit.value));
  return format("--{}-needed {}", edit.kind == AddNeeded ? "add" : "remove", shell_quoted(edit.value));
}

// Commands that write into the file, with what it takes to leave its hard links and its mode as they are.
// Empty if they would cost it its capabilities.
std::string sparing_the_file(const LoadInquiry& inquiry, const std::string& path, std::string commands) {
  const std::string real = inquiry.root(path);
  if (inquiry.files.has_capabilities(real)) return "";
  const std::string file = inquiry.quoted(real);
  const uint32_t mode = inquiry.files.status(real).or_empty().mode & 07777;
  if (!(mode & kOwnerWrites)) commands = format("chmod u+w {} && {}", file, commands);
  // A write clears the setuid and setgid bits.
  if (!(mode & kOwnerWrites) || (mode & (kSetsUser | kSetsGroup)))
    commands += format(" && chmod {:o} {}", mode, file);
  if (disk_marks_of(inquiry.files.to_user_path(real)).has_other_names)
    commands =
        format("cp -a {0} {1} && mv -f {1} {0} && {2}", file, inquiry.quoted(real + ".ldwhy-new"), commands);
  return commands;
}

}  // namespace

std::string patchelf_commands(const LoadInquiry& inquiry, const std::vector<Edit>& edits,
                              const std::vector<Edit>& all_edits) {
  const std::string& path = edits[0].file;
  Strings commands;
  Strings options;
  for (const Edit& edit : edits) {
    if (edit.kind == AddToRunPath) {
      add_once(commands, run_path_command(inquiry, path, all_edits));
    } else {
      options.push_back(option_for(edit));
    }
  }
  if (!options.empty())
    commands.push_back(format("patchelf {} {}", join(options, " "), inquiry.quoted(path)));
  return sparing_the_file(inquiry, path, join(commands, " && "));
}

void offer_patchelf(const LoadInquiry& inquiry, Finding& finding, const std::string& path,
                    std::string_view option, std::string_view value) {
  if (const Fact reason = reason_not_to_edit(inquiry.inventory.system, path)) {
    finding.add(fact::stated(reason));
    return;
  }
  const std::string command = sparing_the_file(
      inquiry, path, format("patchelf {} {} {}", option, shell_quoted(value), inquiry.quoted(path)));
  if (!command.empty()) finding.add(remedy::patch().run(command));
}

}  // namespace ldwhy
