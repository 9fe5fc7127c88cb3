#include "findings/finding_list.hpp"

#include <map>
#include <set>

#include "support/format.hpp"
#include "support/text.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

struct Group {
  Finding finding;
  std::vector<std::string> other_objects{};
};

void absorb(Group& group, const Finding& more) {
  Finding& finding = group.finding;
  finding.severity = std::max(finding.severity, more.severity);
  append(finding.symbols, more.symbols);
  for (const NearMiss& miss : more.near_misses) add_once(finding.near_misses, miss);
  for (const Location& location : more.locations) add_once(finding.locations, location);
  for (const Edit& edit : more.edits) add_once(finding.edits, edit);
  append(finding.sought, more.sought);
  if (more.object != finding.object) {
    add_once(group.other_objects, more.object);
    return;
  }
  for (const std::string& sentence : more.evidence) add_once(finding.evidence, sentence);
  if (more.message != finding.message) {
    for (const Fix& fix : more.fixes) add_once(finding.fixes, fix);
  }
}

Finding finish(Group group) {
  Finding& finding = group.finding;
  if (!group.other_objects.empty())
    finding.evidence.push_back(format("It breaks {} too.", list_of(group.other_objects)));
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(finding.symbols,
                [&](const SymbolName& symbol) { return !seen.emplace(symbol.name, symbol.version).second; });
  for (SymbolName& symbol : finding.symbols) symbol.demangled = demangle(symbol.name);
  return std::move(finding);
}

}  // namespace

std::vector<Finding> consolidate(std::vector<Finding> findings) {
  std::vector<Group> groups;
  std::map<std::pair<Cause, std::string>, size_t> positions;
  for (Finding& finding : findings) {
    const auto [entry, is_new] = positions.try_emplace({finding.cause, finding.root}, groups.size());
    if (is_new) {
      groups.push_back({std::move(finding)});
    } else {
      absorb(groups[entry->second], finding);
    }
  }
  findings.clear();
  for (Group& group : groups) findings.push_back(finish(std::move(group)));
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  return findings;
}

}  // namespace ldwhy
