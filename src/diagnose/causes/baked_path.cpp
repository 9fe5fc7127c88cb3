#include "diagnose/causes/causes.hpp"
#include "diagnose/run_path_advice.hpp"
#include "diagnose/wording.hpp"
#include "loader/search_path.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

std::string replace_needed_command(const Inquiry& inquiry, const LoadedObject& user,
                                   std::string_view written) {
  return format("patchelf --replace-needed {} {} {}", shell_quoted(written), shell_quoted(base_name(written)),
                inquiry.quoted(user.path));
}

Fix soname_fix(std::string_view library, const LoadedObject& user) {
  return {format("give {} a soname ({}) and link {} again", library,
                 shell_quoted(format("-Wl,-soname,{}", library)), name_of(user))};
}

bool is_python_extension(const LoadedObject& object) {
  return contains(object.dynamic().symbols.strings().view(), "PyInit_");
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
  std::string command = replace_needed_command(inquiry, user, path);
  bool is_found_by_name = false;
  for_each_candidate(inquiry.process, {.name = std::string(library), .requester = &user},
                     [&](const Attempt& attempt) {
                       is_found_by_name = attempt.rejection == Rejection::None;
                       return is_found_by_name;
                     });
  if (copy && !is_found_by_name)
    command += " && " + run_path_command(inquiry, user,
                                         run_path_entry_for(inquiry, user, std::string(directory_of(*copy))));
  finding.fixes = {soname_fix(library, user), {"without rebuilding", command}};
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
    findings.push_back(std::move(finding));
  };
  const char* tag = dynamic.runpath ? "RUNPATH" : "RPATH";
  for (const std::string_view entry :
       dynamic.run_path().empty() ? std::vector<std::string_view>() : split(dynamic.run_path(), ":")) {
    if (entry.starts_with("$ORIGIN") || entry.starts_with("${ORIGIN}")) continue;
    if (is_absolute(entry)) {
      const std::string relative = run_path_entry_for(inquiry, target, std::string(entry));
      warn(format("the {} of {} has the absolute entry {}", tag, name, entry),
           "On another machine that folder is absent, or holds other libraries.",
           is_absolute(relative)
               ? std::vector<Fix>{{"drop the entry, or ship those libraries and reach them from $ORIGIN"}}
               : run_path_fixes(inquiry, target, relative, entry));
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
    warn(format("{} needs {} by the path {}", name, base_name(written), written),
         "The loader never searches for a path, so the library must be at that very place.",
         {soname_fix(base_name(written), target),
          {"without rebuilding", replace_needed_command(inquiry, target, written)}});
  }
  if (dynamic.soname.empty() && !target.image->is_program() && !is_python_extension(target)) {
    warn(format("{} has no soname", name), "Whoever links to it by path gets that path in their DT_NEEDED.",
         {{format("link it with {}", shell_quoted("-Wl,-soname," + name))},
          {"without rebuilding",
           format("patchelf --set-soname {} {}", shell_quoted(name), inquiry.quoted(target.path))}});
  }
}

}  // namespace ldwhy
