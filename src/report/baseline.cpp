#include "report/baseline.hpp"

#include <nlohmann/json.hpp>

#include "report/sentence.hpp"
#include "support/errors.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// An environment is seldom made in the same place twice.
std::string comparable(const std::string& path) {
  constexpr std::string_view kMark = "-packages/";
  const size_t mark = path.rfind(kMark);
  return mark == std::string::npos ? without_dots(path) : path.substr(mark + kMark.size());
}

// The wording may change with a release of ldwhy, so it counts only where nothing else tells two faults
// apart.
Strings identity_of(const std::string& target, std::string_view cause, const std::string& object,
                    const std::string& missing, bool has_symbols, const std::string& message) {
  Strings identity{comparable(target), std::string(cause), comparable(object), missing};
  for (const std::string_view word : tokens(has_symbols || !missing.empty() ? "" : std::string_view(message)))
    identity.push_back(comparable(std::string(word)));
  return identity;
}

}  // namespace

Baseline::Baseline(std::string_view json, const std::string& name) {
  try {
    const auto report = nlohmann::json::parse(json);
    for (const auto& target : report.at("targets")) {
      for (const auto& finding : target.at("findings")) {
        if (finding.at("severity") == "note") continue;
        Known& known = known_[identity_of(target.at("path").get<std::string>() + target.value("against", ""),
                                          finding.at("cause").get<std::string>(), finding.at("object"),
                                          finding.value("missing", ""), !finding.at("symbols").empty(),
                                          finding.at("message"))];
        known.is_error |= finding.at("severity") == "error";
        for (const auto& symbol : finding.at("symbols"))
          known.symbols.insert(symbol.at("name").get<std::string>());
      }
    }
  } catch (const nlohmann::json::exception&) {
    throw UsageError("--baseline " + name + ": not a report that --format json wrote");
  }
}

bool Baseline::knows(const Target& target, const Finding& finding) const {
  if (known_.empty() || finding.severity == Severity::Note) return false;
  const auto found =
      known_.find(identity_of(target.path + target.against, info_of(finding.cause).name, finding.object,
                              finding.missing, !finding.symbols.empty(), words(finding.message)));
  return found != known_.end() && (found->second.is_error || !is_error(finding)) &&
         std::ranges::all_of(finding.symbols, [&](const SymbolName& symbol) {
           return found->second.symbols.contains(symbol.name);
         });
}

}  // namespace ldwhy
