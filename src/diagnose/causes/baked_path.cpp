#include "diagnose/causes/causes.hpp"
#include "diagnose/causes/copy_choice.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/elf/trial/file_traits.hpp"
#include "diagnose/elf/trial/indexed_process.hpp"
#include "diagnose/elf/trial/patchelf_advice.hpp"
#include "diagnose/wording.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

void offer_finding_by_name(const Inquiry& inquiry, Finding& finding, const LoadedObject& user,
                           std::string_view written, const std::optional<std::string>& copy) {
  const std::string name(base_name(written));
  const Fix soname{format("give {} a soname ({}) and link {} again", name,
                          shell_quoted("-Wl,-soname," + name), name_of(user))};
  std::vector<Edit> edits{{Edit::Kind::ReplaceNeeded, user.path, name, std::string(written)}};
  if (copy) {
    seek(inquiry, finding, name, *copy);
    if (inquiry.process.file_found(user, name) != inquiry.root(*copy))
      edits.push_back(run_path_edit(inquiry, user, directory_of(*copy)));
  }
  Proposal proposal = ways_to_reach(inquiry, finding, user, edits, [&](const std::string& flag) {
    return std::vector<Fix>{{soname.advice + (flag.empty() ? "" : ", with " + flag)}};
  });
  // A path that works is not cured by another.
  if (finding.severity == Severity::Warning && proposal.ways.size() > 1) proposal.ways.pop_back();
  proposal.otherwise = {
      {format("{}, with a run path to a folder that holds only that library", soname.advice)}};
  propose(finding, std::move(proposal));
}

}  // namespace

Finding baked_path(const Inquiry& inquiry, const MissingLibrary& missing,
                   const std::vector<std::string>& copies) {
  const LoadedObject& user = missing.user();
  const std::string& path = missing.request.name;
  const std::string_view library = base_name(path);
  Finding finding =
      inquiry.finding(Cause::BakedPath, user,
                      format("{} needs {} by a path of the machine that built it", name_of(user), library));
  finding.root += ' ' + path;
  finding.evidence.push_back(format(
      "Its DT_NEEDED is {}, which {}. The linker records the path of a library that has no soname, and the "
      "loader never searches for a path.",
      path, is_absolute(path) ? "does not exist here" : "starts at the working directory and is not there"));
  if (copies.size() > 1) {
    leave_choice_open(inquiry, finding, path, copies);
    return finding;
  }
  const std::optional<std::string> copy = copies.empty() ? std::nullopt : std::optional(copies[0]);
  finding.evidence.push_back(
      copy ? format("{} would do.", inquiry.describe(*copy))
           : format("No {} was found nearby either, so it must be installed too.", library));
  offer_finding_by_name(inquiry, finding, user, path, copy);
  return finding;
}

void audit_paths(const Inquiry& inquiry, std::vector<Finding>& findings) {
  const LoadedObject& target = *inquiry.process.target;
  const DynamicInfo& dynamic = dynamic_of(target);
  const std::string name = name_of(target);
  const auto warn = [&](std::string message, std::string evidence, std::vector<Fix> fixes) {
    Finding finding = inquiry.finding(Cause::BakedPath, target, std::move(message));
    finding.severity = Severity::Warning;
    finding.root += ' ' + finding.message;
    finding.evidence = {std::move(evidence)};
    finding.fixes = std::move(fixes);
    return &findings.emplace_back(std::move(finding));
  };
  const char* tag = dynamic.runpath ? "RUNPATH" : "RPATH";
  for (const std::string_view entry :
       dynamic.run_path().empty() ? std::vector<std::string_view>() : split(dynamic.run_path(), ":")) {
    if (entry.starts_with("$ORIGIN") || entry.starts_with("${ORIGIN}")) continue;
    if (is_absolute(entry)) {
      if (is_privileged(inquiry.inventory.system, target.path)) continue;  // It can have no other kind.
      const std::string relative = run_path_entry_for(inquiry, target, std::string(entry));
      Finding& finding = *warn(format("the {} of {} has the absolute entry {}", tag, name, entry),
                               "On another machine that folder is absent, or holds other libraries.", {});
      if (is_absolute(relative)) {
        finding.fixes = {{"ship the libraries that it is there for, and reach them from $ORIGIN"}};
      } else {
        propose(finding,
                ways_to_reach(inquiry, finding, target,
                              {{Edit::Kind::AddToRunPath, target.path, relative, std::string(entry)}},
                              relink_with_run_path(target)));
      }
    } else {
      warn(format("the {} of {} has {}", tag, name,
                  entry.empty() ? "an empty entry" : format("the relative entry {}", entry)),
           "It starts at the working directory, so whoever can write there chooses the libraries.",
           {{"name the folder that is meant from $ORIGIN, or drop the entry if no library is found through "
             "it"}});
    }
  }
  for (size_t i = 0; i < target.requests.size(); ++i) {
    const std::string_view written = dynamic.dependencies[std::min(i, dynamic.dependencies.size() - 1)].name;
    if (!target.requests[i]->object || !has_slash(written) || written.starts_with('$')) continue;
    Finding& finding =
        *warn(format("{} needs {} by the path {}", name, base_name(written), written),
              "The loader never searches for a path, so the library must be at that very place.", {});
    offer_finding_by_name(inquiry, finding, target, written, target.requests[i]->object->path);
  }
  if (dynamic.soname.empty() && !image_of(target).is_program() &&
      init_functions_of(image_of(target)).empty()) {
    Finding& finding = *warn(format("{} has no soname", name),
                             "Whoever links to it by path gets that path in their DT_NEEDED.",
                             {{format("link it with {}", shell_quoted("-Wl,-soname," + name))}});
    offer_patchelf(inquiry, finding, target.path, "--set-soname", name);
  }
}

}  // namespace ldwhy
