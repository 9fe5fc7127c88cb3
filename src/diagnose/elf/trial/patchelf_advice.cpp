#include "diagnose/elf/trial/patchelf_advice.hpp"

#include <sys/stat.h>

#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/elf/trial/linkage.hpp"
#include "files/disk_marks.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using enum Edit::Kind;

std::string run_path_command(const Inquiry& inquiry, const std::string& path, std::vector<Edit> edits) {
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

}  // namespace

std::string patchelf_commands(const Inquiry& inquiry, const std::vector<Edit>& edits,
                              const std::vector<Edit>& all_edits) {
  const std::string& path = edits[0].file;
  std::vector<std::string> commands;
  std::vector<std::string> options;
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

std::string sparing_the_file(const Inquiry& inquiry, const std::string& path, std::string commands) {
  const std::string real = inquiry.root(path);
  if (inquiry.files.has_capabilities(real)) return "";
  const std::string file = inquiry.quoted(real);
  const uint32_t mode = inquiry.files.status(real)->mode & ALLPERMS;
  if (!(mode & S_IWUSR)) commands = format("chmod u+w {} && {}", file, commands);
  // A write clears the setuid and setgid bits.
  if (!(mode & S_IWUSR) || (mode & (S_ISUID | S_ISGID))) commands += format(" && chmod {:o} {}", mode, file);
  if (disk_marks_of(inquiry.files.to_user_path(real)).has_other_names)
    commands =
        format("cp -a {0} {1} && mv -f {1} {0} && {2}", file, inquiry.quoted(real + ".ldwhy-new"), commands);
  return commands;
}

void offer_patchelf(const Inquiry& inquiry, Finding& finding, const std::string& path,
                    std::string_view option, std::string_view value) {
  if (const std::string reason = reason_not_to_edit(inquiry.inventory.system, path); !reason.empty()) {
    finding.evidence.push_back(reason + '.');
    return;
  }
  const std::string command = sparing_the_file(
      inquiry, path, format("patchelf {} {} {}", option, shell_quoted(value), inquiry.quoted(path)));
  if (!command.empty()) finding.fixes.push_back({"without rebuilding", command});
}

}  // namespace ldwhy
