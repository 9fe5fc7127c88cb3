#include "report/difference.hpp"
#include "report/formats.hpp"
#include "report/graph.hpp"
#include "report/page_assets.hpp"
#include "report/printable.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "support/version.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

constexpr size_t kLongestOpenList = 10;
constexpr size_t kMostPathsDrawn = 12;

// `html` is markup already.
std::string element(std::string_view tag, std::string_view classes, std::string_view html) {
  return format("<{0}{1}>{2}</{0}>\n", tag, classes.empty() ? "" : format(R"( class="{}")", classes), html);
}

// Nothing for an empty text.
std::string text_element(std::string_view tag, std::string_view classes, std::string_view bytes) {
  return bytes.empty() ? "" : element(tag, classes, html_escaped(bytes));
}

std::string fold(std::string_view heading, std::string_view html, bool is_open) {
  return format("<details{}>{}{}</details>\n", is_open ? " open" : "", text_element("summary", "", heading),
                html);
}

std::string section(std::string_view heading, std::string_view html) {
  return html.empty() ? "" : element("section", "", text_element("h2", "", heading).append(html));
}

std::string declaration_html(const std::vector<AlignedPiece>& pieces, std::string AlignedPiece::* side) {
  std::string html;
  for (const AlignedPiece& piece : pieces) {
    const std::string text = html_escaped(piece.*side);
    html += piece.differs() && !text.empty() ? format("<mark>{}</mark>", text) : text;
  }
  return replace_all(html, "</mark><mark>", "");
}

std::string evidence_html(const Finding& finding) {
  std::string items;
  for (const Fact& fact : finding.evidence) items += text_element("li", "", words(fact));
  for (const Location& location : finding.locations)
    items += text_element("li", "faint", "at " + place_of(location));
  std::string html = items.empty() ? "" : element("ul", "", items);
  for (const NearMiss& miss : finding.near_misses) {
    const std::vector<AlignedPiece> pieces = align(miss);
    html += element("pre", "miss",
                    element("span", "faint", "wanted") +
                        element("span", "wanted", declaration_html(pieces, &AlignedPiece::wanted)) +
                        element("span", "faint", "offered") +
                        element("span", "offered", declaration_html(pieces, &AlignedPiece::offered)));
  }
  return html;
}

std::string symbols_html(const Finding& finding) {
  if (finding.symbols.empty()) return "";
  std::string lines;
  for (const SymbolName& symbol : finding.symbols) {
    lines += html_escaped(symbol.name + (symbol.version.empty() ? "" : "@" + symbol.version));
    if (const std::string demangled = demangle(symbol.name); demangled != symbol.name)
      lines += "\n  " + html_escaped(demangled);
    lines += '\n';
  }
  return fold(count_of(finding.symbols.size(), "symbol"), element("pre", "", lines), false);
}

std::string affected_html(const FindingGroup& group) {
  if (group.files.empty()) return "";
  std::string items;
  for (const auto& [path, trail] : group.files)
    items += element("li", "", text_element("code", "", path) + text_element("code", "faint", trail));
  return fold(affected_heading(group), element("ul", "", items), group.files.size() <= kLongestOpenList);
}

// A file found by a scan has no graph of its own, so the fault shows the paths that lead to it.
std::string failing_paths_html(const FindingGroup& group) {
  std::vector<Occurrence> scanned = group.occurrences;
  std::erase_if(scanned, [](const Occurrence& occurrence) { return occurrence.target->loaded.has_value(); });
  const size_t shown = std::min(scanned.size(), kMostPathsDrawn);
  const Graph graph = graph_of(std::span(scanned).first(shown));
  if (graph.edges.empty()) return "";
  const std::string rest = format("The first {} of {} paths.", shown, scanned.size());
  return render_svg(graph) + text_element("p", "faint", shown < scanned.size() ? rest : "");
}

std::string finding_html(const FindingGroup& group) {
  const Finding& finding = *group.lead;
  std::string html = element("h3", "",
                             text_element("span", "label", label_of(finding)) +
                                 (finding.confidence == Confidence::Likely ? "(likely) " : "") +
                                 html_escaped(words(finding.message)));
  if (const std::string trail = trail_of(finding); !trail.empty())
    html += element("p", "", text_element("code", "", trail));
  html += text_element("pre", "faint", finding.loader_error) + evidence_html(finding);
  for (const Remedy& remedy : finding.remedies) {
    const std::string lead = element("b", "good", &remedy == finding.remedies.data() ? "Fix:" : "Or:");
    html += element("p", "", lead + html_escaped(words(remedy.advice)));
    html += text_element("pre", "command", remedy.command);
  }
  html += failing_paths_html(group) + symbols_html(finding) + affected_html(group);
  return element("article", format("item card {}", name_of(finding.severity)), html);
}

std::string graphs_html(const Report& report) {
  std::string html;
  for (const Target& target : report.targets) {
    if (!target.loaded || target.loaded->empty()) continue;
    const std::string heading = format("{}: {}, {}", title_of(target), name_of(target.verdict),
                                       count_of(target.loaded->size(), "file"));
    const bool is_open = report.targets.size() == 1 || target.verdict != Verdict::Loads;
    html += element("div", "item card", fold(heading, render_svg(graph_of(target)), is_open));
  }
  if (html.empty()) return "";
  return text_element(
             "p", "faint",
             "Each file stands to the right of one that needs it. Red is the failing path, solid red the "
             "file that fails, and a dashed box what is missing. Point at a file, or click it, for its "
             "path and all its edges.") +
         html;
}

std::string files_html(const Report& report) {
  if (report.targets.size() < 2) return "";
  std::string rows;
  for (const Verdict verdict : {Verdict::Fails, Verdict::FailsOnCall, Verdict::NotExamined, Verdict::Loads}) {
    for (const Target& target : report.targets) {
      if (target.verdict != verdict) continue;
      rows += element("tr", "item",
                      text_element("td", verdict == Verdict::Loads ? "good" : "bad", name_of(verdict)) +
                          text_element("td", "", title_of(target)));
    }
  }
  const size_t count = report.targets.size();
  return element("div", "card",
                 fold(count_of(count, "file"), element("table", "", rows), count <= kLongestOpenList));
}

std::string summaries_html(const Report& report) {
  std::string html;
  for (const Table& table : report.tables) {
    std::string rows;
    for (const auto& row : table.rows) {
      std::string cells;
      for (const std::string& cell : row)
        cells += element(&row == table.rows.data() ? "th" : "td", "", html_escaped(cell));
      rows += element("tr", "", cells);
    }
    html += element("div", "card", element("table", "", rows));
  }
  for (const Target& target : report.targets) {
    if (target.corrected_command.empty()) continue;
    html += element("div", "item card",
                    text_element("p", "", format("The corrected command for {}:", target.path)) +
                        text_element("pre", "command", shell_command(target.corrected_command)));
  }
  return html;
}

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)";

constexpr std::string_view kFilter = R"(<div id="search" hidden>
<input id="filter" type="search" aria-label="Filter" placeholder="Filter by file, symbol or cause">
</div>
<p id="nothing" hidden>Nothing matches the filter.</p>
)";

}  // namespace

std::string render_html(const Report& report) {
  const std::vector<FindingGroup> groups = group_findings(report);
  const std::string count = closing_count(report, groups);
  std::string findings;
  for (const FindingGroup& group : groups) findings += finding_html(group);
  std::string problems;
  for (const std::string& problem : report.problems)
    problems += text_element("p", "item card error", problem);

  std::string page(kHead);
  page += text_element("title", "", "ldwhy: " + count) + element("style", "", kPageStyle);
  page += text_element("h1", all_load(report) && report.problems.empty() ? "good" : "bad", count);
  page += kFilter;
  page += section("Summary", summaries_html(report));
  page += section("Findings", findings) + section("Not examined", problems);
  page += section("Dependencies", graphs_html(report)) + section("Verdicts", files_html(report));
  page += text_element("p", "faint", format("Reported by ldwhy {}.", kVersion));
  return page + element("script", "", kPageScript) + "</html>\n";
}

}  // namespace ldwhy
