#include "diagnose/archive_trail.hpp"

#include "diagnose/wording.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

std::string describe_signs(const EmbeddingSigns& signs) {
  std::vector<std::string> found;
  if (signs.code_bytes) found.push_back(format("{} of its code", count_of(signs.code_bytes, "byte")));
  if (signs.names) found.push_back(format("{} of its names", signs.names));
  if (signs.literals) found.push_back(format("{} of its string literals", signs.literals));
  return list_of(found);
}

}  // namespace

ArchiveTrail::ArchiveTrail(const Inquiry& inquiry, const LoadedObject& user, const OpenSymbols& symbols,
                           const std::vector<std::string>& suspected_libraries)
    : inquiry_(inquiry), user_(user), packages_(inquiry.files, inquiry.surroundings().pc_files()) {
  std::vector<std::string> archives = inquiry.surroundings().archives(Zone::Own);
  std::vector<std::string> others;
  for (const std::string& archive : inquiry.surroundings().archives(Zone::Elsewhere)) {
    if (has(archives, archive)) continue;
    const auto declared = declared_libraries(archive);
    const bool suspect = std::ranges::any_of(suspected_libraries,
                                             [&](const std::string& name) { return has(declared, name); });
    (suspect ? archives : others).push_back(archive);
  }
  append(archives, others);
  members_ = trace_references(inquiry.files, archives, image_of(user), names_of(symbols));
}

std::vector<std::string> ArchiveTrail::archives_using(const OpenSymbols& symbols) const {
  const NameSet names = names_of(symbols);
  std::vector<std::string> archives;
  for (const EmbeddedMember& member : members_) {
    if (std::ranges::any_of(member.symbols, [&](std::string_view name) { return names.contains(name); }))
      add_once(archives, member.archive);
  }
  return archives;
}

std::vector<std::string> ArchiveTrail::declared_libraries(const std::string& archive) const {
  std::vector<std::string> names;
  if (const auto pc_file = packages_.describing(archive)) {
    for (const auto& [name, route] : packages_.closure(*pc_file)) add_once(names, name);
  }
  std::erase(names, link_name(archive));
  return names;
}

void ArchiveTrail::describe_members(const std::string& archive, Finding& finding) const {
  std::vector<std::string> names;
  NameSet used;
  const EmbeddedMember* clearest = nullptr;
  for (const EmbeddedMember& member : members_) {
    if (member.archive != archive) continue;
    if (!clearest) clearest = &member;
    add_once(names, member.member);
    used.insert(member.symbols.begin(), member.symbols.end());
  }
  if (!clearest) return;
  const std::string subject = used.size() < finding.symbols.size()
                                  ? format("{} of them {}", used.size(), used.size() == 1 ? "is" : "are")
                              : used.size() == 1 ? "It is"
                                                 : "They are";
  add_once(finding.evidence,
           format("{} used by {} of {}, which is {}linked into {}: {} are there.", subject, list_of(names),
                  inquiry_.describe(archive), clearest->signs.is_proof() ? "" : "likely ", name_of(user_),
                  describe_signs(clearest->signs)));
}

void ArchiveTrail::describe_declaration(const std::string& archive, const std::string& library,
                                        Finding& finding) const {
  const auto pc_file = packages_.describing(archive);
  std::vector<DeclaredDependency> route;
  if (pc_file) {
    const auto closure = packages_.closure(*pc_file);
    const auto found =
        std::ranges::find_if(closure, [&](const auto& entry) { return entry.first == library; });
    if (found != closure.end()) route = found->second;
  }
  if (route.empty()) {
    const auto exported =
        find_in_cmake_exports(inquiry_.files, inquiry_.surroundings().own_cmake_files(), archive, library);
    if (exported) route = {*exported};
  }
  std::vector<std::string> steps;
  for (const DeclaredDependency& step : route) {
    steps.push_back(
        format("{}:{} lists {} under {}", base_name(step.file), step.line, step.item, step.field));
    add_once(finding.locations, Location{inquiry_.files.shown(step.file), step.line});
  }
  if (!route.empty()) {
    finding.evidence.push_back(format("{}: whoever links the archive must add it.", join(steps, ", and ")));
  } else if (pc_file) {
    finding.evidence.push_back(
        format("{} describes the archive but leaves out -l{}, which belongs under Libs.private.",
               inquiry_.files.shown(*pc_file), library));
  }
}

}  // namespace ldwhy
