#include <map>
#include <set>

#include "findings/finding.hpp"
#include "support/text.hpp"

namespace ldwhy {

void absorb(Finding& finding, const Finding& more) {
  finding.severity = std::max(finding.severity, more.severity);
  append(finding.symbols, more.symbols);
  append(finding.versions, more.versions);
  append(finding.providers, more.providers);
  append(finding.sought, more.sought);
  for (const std::string& module : more.modules) add_once(finding.modules, module);
  finding.add(more.near_misses);
  for (const Location& location : more.locations) add_once(finding.locations, location);
  for (const Edit& edit : more.edits) add_once(finding.edits, edit);
}

void absorb(Report& all, Report part) {
  std::ranges::move(part.targets, std::back_inserter(all.targets));
  std::ranges::move(part.problems, std::back_inserter(all.problems));
}

Findings consolidate(Findings findings) {
  Findings merged;
  std::vector<Strings> other_objects;
  std::map<std::pair<Cause, std::string>, size_t> positions;
  for (Finding& more : findings) {
    const auto [entry, is_new] = positions.try_emplace({more.cause, more.root}, merged.size());
    const auto says_the_same = [&](const Finding& earlier) {
      return earlier.message == more.message && earlier.object == more.object;
    };
    if (more.root.empty() && std::ranges::any_of(merged, says_the_same)) continue;
    if (is_new || more.root.empty()) {
      merged.push_back(std::move(more));
      other_objects.emplace_back();
      continue;
    }
    Finding& finding = merged[entry->second];
    absorb(finding, more);
    if (more.object != finding.object) {
      add_once(other_objects[entry->second], more.object);
      continue;
    }
    for (const Fact& fact : more.evidence) finding.add(fact);
    for (const Remedy& remedy : more.remedies) {
      if (!more.message.is(finding.message.kind()) || !more.edits.empty()) finding.add(remedy);
    }
  }
  for (size_t i = 0; i < merged.size(); ++i) {
    if (!other_objects[i].empty()) merged[i].add(fact::breaks_too(other_objects[i]));
    std::set<std::pair<std::string, std::string>> seen;
    std::erase_if(merged[i].symbols, [&](const SymbolName& symbol) {
      return !seen.emplace(symbol.name, symbol.version).second;
    });
  }
  sort_by_severity(merged);
  return merged;
}

void sort_by_severity(Findings& findings) {
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
}

}  // namespace ldwhy
