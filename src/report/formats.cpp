#include "report/formats.hpp"

#include <algorithm>
#include <array>

#include "diagnose/tree.hpp"
#include "report/dot_report.hpp"
#include "report/html_report.hpp"
#include "report/json_report.hpp"
#include "report/markdown_report.hpp"
#include "report/sarif_report.hpp"
#include "report/text_report.hpp"
#include "report/tree_report.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

struct ReportFormat {
  std::string_view name;
  std::string (*render)(const Report&, const Terminal&);
};

template <std::string (*Render)(const Report&)>
std::string for_any_terminal(const Report& report, const Terminal& /*terminal*/) {
  return Render(report);
}

constexpr auto kFormats = std::to_array<ReportFormat>({
    {"text", render_text},
    {"json", for_any_terminal<render_json>},
    {"sarif", for_any_terminal<render_sarif>},
    {"markdown", for_any_terminal<render_markdown>},
    {"html", for_any_terminal<render_html>},
});

}  // namespace

std::vector<std::string> report_format_names() {
  std::vector<std::string> names;
  names.reserve(kFormats.size());
  for (const ReportFormat& known : kFormats) names.emplace_back(known.name);
  return names;
}

std::vector<std::string> tree_format_names() {
  std::vector<std::string> names = report_format_names();
  names.emplace_back("dot");
  return names;
}

std::string render(const Report& report, std::string_view format_name, const Terminal& terminal) {
  const auto* found = std::ranges::find(kFormats, format_name, &ReportFormat::name);
  if (found == kFormats.end()) throw UsageError(format("--format {}: no such format", format_name));
  return found->render(report, terminal);
}

std::string render(const DependencyTree& tree, std::string_view format_name, const Terminal& terminal) {
  if (format_name == "dot") return render_dot(tree);
  if (format_name == "json") return render_json(tree);
  if (format_name == "markdown") {
    Screen block({});
    draw_tree(block, tree);
    return markdown_code_block(block.text()) + render_markdown(tree.report);
  }
  if (format_name != "text") return render(tree.report, format_name, terminal);
  Screen screen(terminal);
  draw_tree(screen, tree);
  draw_report(screen, tree.report);
  return screen.text();
}

}  // namespace ldwhy
