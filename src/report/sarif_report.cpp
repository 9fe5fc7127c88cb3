#include <nlohmann/json.hpp>

#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "report/formats.hpp"
#include "report/printable.hpp"
#include "report/summary.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace ldwhy {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kSchema =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

// In a SARIF message, braces enclose a placeholder and [text](target) is a link.
Json message_of(const Strings& lines) {
  Strings escaped;
  for (const std::string& line : lines) {
    std::string& text = escaped.emplace_back(replace_all(replace_all(printable(line), "{", "{{"), "}", "}}"));
    if (contains(text, "]("))
      text = replace_all(replace_all(replace_all(text, "\\", "\\\\"), "[", "\\["), "]", "\\]");
  }
  return {{"text", join(escaped, "\n")}};
}

Strings lines_of(const Finding& finding) {
  Strings lines{words(finding.message) + (finding.confidence == Confidence::Likely ? " (likely)" : "")};
  if (std::string trail = trail_of(finding); !trail.empty()) lines.push_back(std::move(trail));
  if (!finding.loader_error.empty()) lines.push_back("loader: " + finding.loader_error);
  append(lines, words(finding.evidence));
  for (const NearMiss& miss : finding.near_misses) {
    append(lines, {"wanted: " + miss.wanted, "offered: " + miss.offered});
  }
  for (const Remedy& remedy : finding.remedies)
    lines.push_back((&remedy == finding.remedies.data() ? "fix: " : "or: ") + one_line(remedy));
  return lines;
}

// A relative path stays relative, which is how code scanning finds it in a repository.
std::string uri_of(std::string_view shown) {
  const std::string path = from_native_path(shown);
  std::string uri = is_absolute(path) ? "file://" : "";
  for (const std::string_view part : tokens(path, "/")) {
    if (part == ".") continue;
    if (!uri.empty()) uri += '/';
    for (const char c : part) {
      const bool is_unreserved =
          is_identifier_char(c) || c == '-' || c == '.' || c == '~' || (kRunsOnWindows && c == ':');
      uri += is_unreserved ? std::string(1, c) : format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return uri;
}

Json location_json(const Location& location) {
  Json physical{{"artifactLocation", {{"uri", uri_of(location.file)}}}};
  if (location.line > 0) physical["region"] = {{"startLine", location.line}};
  return {{"physicalLocation", physical}};
}

void add_locations(Json& result, const Target& target, const Finding& finding) {
  const auto own = std::ranges::find(finding.locations, target.path, &Location::file);
  const Location primary = own == finding.locations.end() ? Location{target.path} : *own;
  result["locations"] = Json::array({location_json(primary)});
  std::vector<Location> related;
  if (!finding.object.empty() && uri_of(finding.object) != uri_of(target.path))
    related.push_back({finding.object});
  for (const Location& location : finding.locations) {
    if (location != primary) add_once(related, location);
  }
  for (size_t id = 0; id < related.size(); ++id) {
    result["relatedLocations"].push_back(location_json(related[id]));
    result["relatedLocations"].back()["id"] = id;
  }
}

Json result_json(const Target& target, const Finding& finding, ptrdiff_t rule_index) {
  Json result{{"ruleId", info_of(finding.cause).name},
              {"ruleIndex", rule_index},
              {"level", name_of(finding.severity)},
              {"message", message_of(lines_of(finding))}};
  add_locations(result, target, finding);
  // A binary has no line of source by which to recognise a result in the next run.
  const std::string identity = format("{}:{}:{}:{}", info_of(finding.cause).name, uri_of(target.path),
                                      base_name(finding.object), finding.missing);
  result["partialFingerprints"] = {{"causeAndFiles/v1", printable(identity)}};
  result["properties"] = {{"confidence", name_of(finding.confidence)}, {"verdict", name_of(target.verdict)}};
  return result;
}

Json invocation_json(const Report& report) {
  Json notifications = Json::array();
  for (const std::string& problem : report.problems) {
    notifications.push_back({{"level", "error"}, {"message", message_of({problem})}});
  }
  return {{"executionSuccessful", report.problems.empty()}, {"toolExecutionNotifications", notifications}};
}

}  // namespace

std::string render_sarif(const Report& report) {
  std::vector<Cause> causes;
  Json rules = Json::array();
  Json results = Json::array();
  for (const Target& target : report.targets) {
    for (const Finding& finding : target.findings) {
      const CauseInfo& info = info_of(finding.cause);
      if (!has(causes, finding.cause))
        rules.push_back({{"id", info.name}, {"shortDescription", {{"text", format("{}.", info.summary)}}}});
      add_once(causes, finding.cause);
      results.push_back(
          result_json(target, finding, std::ranges::find(causes, finding.cause) - causes.begin()));
    }
  }
  const Json run{{"tool", {{"driver", {{"name", "ldwhy"}, {"version", kVersion}, {"rules", rules}}}}},
                 {"invocations", Json::array({invocation_json(report)})},
                 {"results", results}};
  return Json{{"$schema", kSchema}, {"version", "2.1.0"}, {"runs", Json::array({run})}}.dump(2) + '\n';
}

}  // namespace ldwhy
