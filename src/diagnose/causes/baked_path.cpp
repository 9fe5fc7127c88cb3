#include "diagnose/causes/causes.hpp"
#include "diagnose/edit_advice.hpp"
#include "diagnose/wording.hpp"
#include "inventory/python_modules.hpp"
#include "loader/search_path.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

std::vector<Edit> edits_to_find_by_name(const Inquiry& inquiry, const LoadedObject& user,
                                        std::string_view written, const std::optional<std::string>& copy) {
  const std::string name(base_name(written));
  std::vector<Edit> edits{{Edit::Kind::ReplaceNeeded, user.path, name, std::string(written)}};
  bool is_found = false;
  for_each_candidate(inquiry.process, {.name = name, .requester = &user},
                     [&](const Attempt& attempt) { return is_found = attempt.rejection == Rejection::None; });
  if (copy && !is_found) edits.push_back(run_path_edit(inquiry, user, directory_of(*copy)));
  return edits;
}

Fix soname_fix(std::string_view library, const LoadedObject& user) {
  return {format("give {} a soname ({}) and link {} again", library,
                 shell_quoted(format("-Wl,-soname,{}", library)), name_of(user))};
}

}  // namespace

Finding baked_path(const Inquiry& inquiry, const MissingLibrary& missing,
                   const std::optional<std::string>& copy) {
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
  finding.evidence.push_back(
      copy ? format("{} would do.", inquiry.describe(*copy))
           : format("No {} was found nearby either, so it must be installed too.", library));
  finding.fixes = {soname_fix(library, user)};
  offer_edits(inquiry, finding, edits_to_find_by_name(inquiry, user, path, copy));
  return finding;
}

void audit_paths(const Inquiry& inquiry, std::vector<Finding>& findings) {
  const LoadedObject& target = *inquiry.process.target;
  const DynamicInfo& dynamic = target.dynamic();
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
      const std::string relative = run_path_entry_for(inquiry, target, std::string(entry));
      Finding& finding = *warn(format("the {} of {} has the absolute entry {}", tag, name, entry),
                               "On another machine that folder is absent, or holds other libraries.", {});
      if (is_absolute(relative)) {
        finding.fixes = {{"drop the entry, or ship those libraries and reach them from $ORIGIN"}};
      } else {
        offer_run_path(inquiry, finding, target, relative, entry);
      }
    } else {
      warn(format("the {} of {} has {}", tag, name,
                  entry.empty() ? "an empty entry" : format("the relative entry {}", entry)),
           "It starts at the working directory, so whoever can write there chooses the libraries.",
           {{"drop the entry, or start it with $ORIGIN"}});
    }
  }
  for (size_t i = 0; i < target.requests.size(); ++i) {
    const std::string_view written = dynamic.dependencies[std::min(i, dynamic.dependencies.size() - 1)].name;
    if (!target.requests[i]->object || !has_slash(written) || written.starts_with('$')) continue;
    Finding& finding =
        *warn(format("{} needs {} by the path {}", name, base_name(written), written),
              "The loader never searches for a path, so the library must be at that very place.",
              {soname_fix(base_name(written), target)});
    offer_edits(inquiry, finding,
                edits_to_find_by_name(inquiry, target, written, target.requests[i]->object->path));
  }
  if (dynamic.soname.empty() && !target.image->is_program() && init_functions_of(*target.image).empty()) {
    warn(format("{} has no soname", name), "Whoever links to it by path gets that path in their DT_NEEDED.",
         {{format("link it with {}", shell_quoted("-Wl,-soname," + name))},
          {"without rebuilding",
           format("patchelf --set-soname {} {}", shell_quoted(name), inquiry.quoted(target.path))}});
  }
}

}  // namespace ldwhy
