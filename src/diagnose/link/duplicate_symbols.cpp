#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "findings/facts/links.hpp"

namespace ldwhy::linking {

void duplicate_symbols(const LinkInquiry& inquiry, Findings& found) {
  std::map<std::pair<std::string, std::string>, std::vector<const DuplicateDefinition*>> by_files;
  for (const DuplicateDefinition& duplicate : inquiry.trace.duplicates) {
    by_files[{duplicate.first->input->path, duplicate.second->input->path}].push_back(&duplicate);
  }
  for (const auto& [paths, duplicates] : by_files) {
    const auto& [symbol, first, second] = *duplicates[0];
    Finding& finding = found.emplace_back(
        inquiry.finding(Cause::DuplicateSymbol,
                        fact::both_define(name_of(first), name_of(second), {symbol, duplicates.size()}),
                        paths.first + paths.second));
    for (const DuplicateDefinition* duplicate : duplicates)
      finding.symbols.push_back({std::string(duplicate->symbol)});
    for (const Unit* unit : {first, second}) {
      if (unit->member)
        finding.add(
            fact::member_is_linked(name_of(unit), {unit->pulled_for, unit->pulled_for.empty() ? 0U : 1U}));
    }
    if (first->input != second->input && first->input->file == second->input->file) {
      finding.message = fact::is_linked_twice(file_of(first));
      finding.add(remedy::name_once());
      if (const auto repeated = words_of(inquiry, second->input->named)) finding.changes = {*repeated};
    } else {
      finding.remedies = {remedy::keep_one_definition(), remedy::declare_extern()};
    }
  }
}

}  // namespace ldwhy::linking
