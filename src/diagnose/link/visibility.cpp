#include "diagnose/link/link_causes.hpp"
#include "findings/facts/links.hpp"

// A definition is there, and the linker may not use it.
namespace ldwhy::linking {

void declared_hidden(const LinkInquiry& inquiry, References& open, Findings& found) {
  for (const Input& input : inquiry.trace.inputs) {
    const References references = take_references(open, [&](const OpenReference& reference) {
      return reference.is_hidden && input.file->kind == InputFile::Kind::Shared &&
             input.file->defines(reference.symbol);
    });
    if (references.empty()) continue;
    const File user = file_of(references[0].user);
    Finding& finding = found.emplace_back(inquiry.finding(
        Cause::NotExported, fact::declares_hidden(user, mention(references), input.path), input.path));
    add_users(references, finding);
    finding.add(fact::hidden_must_be_inside(inquiry.describe(input.path)));
    finding.remedies = {remedy::include_outside_pragma(user), remedy::link_static_form(input.path)};
  }
}

void hidden_from_libraries(const LinkInquiry& inquiry, Findings& found) {
  std::map<std::string, std::pair<const Unit*, References>> by_definer;
  for (const HiddenFromLibrary& fault : inquiry.trace.hidden_from_libraries)
    by_definer.try_emplace(fault.definer->input->path, fault.definer, References())
        .first->second.second.push_back({fault.symbol, fault.user});
  for (const auto& [path, faults] : by_definer) {
    const auto& [definer, references] = faults;
    const File user = file_of(references[0].user);
    Finding& finding = found.emplace_back(inquiry.finding(
        Cause::NotExported, fact::hides_from_library(user, mention(references), name_of(definer)), path));
    add_users(references, finding);
    finding.remedies = {remedy::give_default_visibility(name_of(definer)), remedy::link_to_definer(user)};
  }
}

}  // namespace ldwhy::linking
