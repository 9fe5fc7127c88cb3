#include <map>
#include <nlohmann/json.hpp>

#include "formats/binary.hpp"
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

// GitHub refuses a file with more results, and reads no more locations of one.
constexpr size_t kMostResults = 25'000;
constexpr size_t kMostRelatedLocations = 100;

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
  return uri.empty() ? "." : uri;
}

Json location_json(const Location& location) {
  // GitHub requires a region, even of a binary.
  const int line = std::max(location.line, 1);
  const Json region{{"startLine", line}, {"startColumn", 1}, {"endLine", line}, {"endColumn", 2}};
  return {{"physicalLocation", {{"artifactLocation", {{"uri", uri_of(location.file)}}}, {"region", region}}}};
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
  for (size_t id = 0; id < std::min(related.size(), kMostRelatedLocations); ++id) {
    result["relatedLocations"].push_back(location_json(related[id]));
    result["relatedLocations"].back()["id"] = id;
  }
}

// By which GitHub recognises a result in the next run. A binary has no line of source to hash.
class Fingerprints {
 public:
  Json of(const Target& target, const Finding& finding) {
    const std::string identity = format("{}:{}:{}:{}", info_of(finding.cause).name, uri_of(target.path),
                                        base_name(finding.object), finding.missing);
    // A source file may have many findings of one cause, which come and go one by one.
    const std::string key =
        has(finding.locations, target.path, &Location::file) ? identity + words(finding.message) : identity;
    return {{"primaryLocationLineHash", format("{:x}:{}", gnu_hash(key), ++occurrences_[gnu_hash(key)])},
            {"causeAndFiles/v1", printable(identity)}};
  }

 private:
  std::map<uint32_t, size_t> occurrences_;
};

Json rule_json(const CauseInfo& info) {
  const std::string full =
      format("{}. The message has the evidence and the fixes, best first.", info.summary);
  const std::string help = format(
      "{}. Follow the line of the message that starts with \"fix:\", or one that starts with \"or:\". To "
      "accept "
      "the finding, pass --ignore {}, or --ignore '{}:GLOB' for some files.",
      info.summary, info.name, info.name);
  return {{"id", info.name},
          {"shortDescription", {{"text", format("{}.", info.summary)}}},
          {"fullDescription", {{"text", full}}},
          {"help", {{"text", help}}}};
}

Json result_json(const Target& target, const Finding& finding, ptrdiff_t rule_index,
                 Fingerprints& fingerprints) {
  Json result{{"ruleId", info_of(finding.cause).name},
              {"ruleIndex", rule_index},
              {"level", name_of(finding.severity)},
              {"message", message_of(lines_of(finding))}};
  add_locations(result, target, finding);
  result["partialFingerprints"] = fingerprints.of(target, finding);
  result["properties"] = {{"confidence", name_of(finding.confidence)}, {"verdict", name_of(target.verdict)}};
  return result;
}

// Code scanning makes an alert of every result, so a note is a notification.
Json notifications_json(const Report& report) {
  Json notifications = Json::array();
  for (const std::string& problem : report.problems) {
    notifications.push_back({{"level", "error"}, {"message", message_of({problem})}});
  }
  for (const Target& target : report.targets) {
    for (const Finding& finding : target.findings) {
      if (finding.severity != Severity::Note) continue;
      notifications.push_back({{"level", "note"},
                               {"message", message_of(lines_of(finding))},
                               {"locations", Json::array({location_json({target.path})})},
                               {"properties", {{"cause", info_of(finding.cause).name}}}});
    }
  }
  return notifications;
}

std::vector<std::pair<const Target*, const Finding*>> errors_then_warnings(const Report& report) {
  std::vector<std::pair<const Target*, const Finding*>> found;
  for (const Severity severity : {Severity::Error, Severity::Warning}) {
    for (const Target& target : report.targets) {
      for (const Finding& finding : target.findings) {
        if (finding.severity == severity) found.emplace_back(&target, &finding);
      }
    }
  }
  return found;
}

}  // namespace

std::string render_sarif(const Report& report) {
  Json notifications = notifications_json(report);
  auto alerts = errors_then_warnings(report);
  if (alerts.size() > kMostResults) {
    const std::string text =
        format("Only the first {} of {} results are listed.", kMostResults, alerts.size());
    notifications.push_back({{"level", "warning"}, {"message", message_of({text})}});
    alerts.resize(kMostResults);
  }
  std::vector<Cause> causes;
  Fingerprints fingerprints;
  Json rules = Json::array();
  Json results = Json::array();
  for (const auto& [target, finding] : alerts) {
    if (!has(causes, finding->cause)) rules.push_back(rule_json(info_of(finding->cause)));
    add_once(causes, finding->cause);
    results.push_back(result_json(*target, *finding,
                                  std::ranges::find(causes, finding->cause) - causes.begin(), fingerprints));
  }
  const Json invocation{{"executionSuccessful", report.problems.empty()},
                        {"toolExecutionNotifications", notifications}};
  const Json run{{"tool", {{"driver", {{"name", "ldwhy"}, {"version", kVersion}, {"rules", rules}}}}},
                 {"invocations", Json::array({invocation})},
                 {"results", results}};
  return Json{{"$schema", kSchema}, {"version", "2.1.0"}, {"runs", Json::array({run})}}.dump(2) + '\n';
}

}  // namespace ldwhy
