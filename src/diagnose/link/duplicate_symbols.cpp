#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "support/format.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy::linking {

void duplicate_symbols(const LinkInquiry& inquiry, Diagnoses& found) {
  std::map<std::pair<std::string, std::string>, std::vector<const DuplicateDefinition*>> by_files;
  for (const DuplicateDefinition& duplicate : inquiry.trace.duplicates) {
    by_files[{duplicate.first->input->path, duplicate.second->input->path}].push_back(&duplicate);
  }
  for (const auto& [paths, duplicates] : by_files) {
    const auto& [symbol, first, second] = *duplicates[0];
    Names symbols;
    for (const DuplicateDefinition* duplicate : duplicates) symbols.push_back(duplicate->symbol);
    Diagnosis diagnosis{
        inquiry.finding(Cause::DuplicateSymbol,
                        format("{} and {} both define {}", name_of(first), name_of(second), mention(symbols)),
                        paths.first + paths.second)};
    Finding& finding = diagnosis.finding;
    for (const std::string_view name : symbols)
      finding.symbols.push_back({std::string(name), demangle(name)});
    for (const Unit* unit : {first, second}) {
      if (!unit->member) continue;
      finding.evidence.push_back(unit->pulled_for.empty()
                                     ? format("{} is linked because of --whole-archive.", name_of(unit))
                                     : format("{} is linked for {}, and a member comes whole.", name_of(unit),
                                              mention({unit->pulled_for})));
    }
    if (first->input != second->input && first->input->file == second->input->file) {
      finding.message = format("{} is linked twice", file_name_of(first));
      finding.fixes.push_back({"name it once"});
      if (const auto repeated = words_of(inquiry, second->input->named)) diagnosis.changes = {*repeated};
    } else {
      finding.fixes = {{"keep one definition, or make both static if they are unrelated"},
                       {"if a header defines it, declare it there as extern, or as inline"}};
    }
    found.push_back(std::move(diagnosis));
  }
}

}  // namespace ldwhy::linking
