#include "report/finding_text.hpp"

#include <array>
#include <span>

#include "report/difference.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostFilesListed = 20;
constexpr size_t kMostLocationsListed = 5;
constexpr std::array kInkOfSeverity{Ink::Cyan, Ink::Yellow, Ink::Red};

bool mentions(const Facts& facts, const Location& location) {
  return std::ranges::any_of(facts, [&](const Fact& fact) {
    return fact && std::ranges::any_of(fact.arguments(), [&](const FactArgument& argument) {
             if (const auto* inner = std::get_if<Facts>(&argument)) return mentions(*inner, location);
             const auto* file = std::get_if<File>(&argument);
             return file && file->path == location.file &&
                    has(fact.arguments(), FactArgument(Number(location.line)));
           });
  });
}

void draw_affected(Screen& screen, const FindingGroup& group) {
  screen.line({{format("  {}:", affected_heading(group))}});
  const size_t count = group.files.size();
  const size_t shown = count > kMostFilesListed + 1 ? kMostFilesListed : count;
  for (const auto& [path, trail] : std::span(group.files).first(shown)) {
    screen.paragraph({"    "}, {{path}, {trail.empty() ? "" : format(" ({})", trail), Ink::Faint}},
                     {"      "});
  }
  if (shown < count)
    screen.paragraph({"    "}, {{format("and {} more, which --format json lists", count - shown)}}, {"    "});
}

}  // namespace

void draw_indented(Screen& screen, const Spans& spans) { screen.paragraph({"  "}, spans, {"    "}); }

void draw_headline(Screen& screen, const Finding& finding, const std::string& aside) {
  screen.paragraph(
      {""},
      {{label_of(finding), kInkOfSeverity.at(static_cast<size_t>(finding.severity))},
       {finding.confidence == Confidence::Likely ? " (likely)" : "", Ink::Yellow},
       {": " + words(finding.message), finding.severity == Severity::Note ? Ink::Plain : Ink::Bold},
       {aside, Ink::Faint}},
      {"    "});
}

void draw_evidence(Screen& screen, const Finding& finding) {
  for (const Fact& fact : finding.evidence) draw_indented(screen, {{words(fact)}});
  Strings places;
  for (const Location& location : finding.locations) {
    if (!mentions(finding.evidence, location)) places.push_back(place_of(location));
  }
  if (!places.empty()) draw_indented(screen, {{"at " + list_of(places, kMostLocationsListed), Ink::Faint}});
}

void draw_remedies(Screen& screen, const Finding& finding) {
  for (const Remedy& remedy : finding.remedies) {
    const Span lead{&remedy == finding.remedies.data() ? "  fix: " : "   or: ", Ink::Green};
    const std::string advice = words(remedy.advice);
    if (!advice.empty()) screen.paragraph(lead, {{advice}, {remedy.command.empty() ? "" : ":"}}, {"       "});
    if (!remedy.command.empty())
      screen.line({advice.empty() ? lead : Span{"         "}, {remedy.command, Ink::Cyan}});
  }
}

void draw_finding(Screen& screen, const FindingGroup& group) {
  const Finding& finding = *group.lead;
  screen.gap();
  draw_headline(screen, finding);
  if (group.files.size() == 1) draw_indented(screen, {{"in ", Ink::Faint}, {group.files[0].path}});
  if (const std::string trail = trail_of(finding); !trail.empty()) draw_indented(screen, {{trail}});
  if (!finding.loader_error.empty()) draw_indented(screen, {{"loader: " + finding.loader_error, Ink::Faint}});
  screen.gap();
  draw_evidence(screen, finding);
  draw_near_misses(screen, finding, "  ");
  screen.gap();
  if (group.files.size() > 1) draw_affected(screen, group);
  screen.gap();
  draw_remedies(screen, finding);
  screen.gap();
}

void draw_note(Screen& screen, const FindingGroup& group, const Report& report) {
  Strings paths;
  for (const AffectedFile& file : group.files) paths.push_back(file.path);
  const bool is_of_all = paths.empty() || paths.size() >= report.targets.size();
  draw_headline(screen, *group.lead, is_of_all ? "" : format(" ({})", list_of(paths, 1)));
  draw_evidence(screen, *group.lead);
  draw_remedies(screen, *group.lead);
}

}  // namespace ldwhy
