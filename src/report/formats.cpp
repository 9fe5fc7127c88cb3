#include "report/formats.hpp"

#include "diagnose/tree.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {

Strings tree_format_names() {
  Strings names = report_format_names();
  names.emplace_back("dot");
  return names;
}

std::string render(const Report& report, std::string_view format_name, const Terminal& terminal) {
  if (format_name == "text") return render_text(report, terminal);
  if (format_name == "json") return render_json(report);
  if (format_name == "sarif") return render_sarif(report);
  if (format_name == "markdown") return render_markdown(report);
  if (format_name == "html") return render_html(report);
  throw UsageError(format("--format {}: no such format", format_name));
}

std::string render(const DependencyTree& tree, std::string_view format_name, const Terminal& terminal) {
  if (format_name == "dot") return render_dot(tree);
  if (format_name == "json") return render_json(tree);
  const std::string findings = render(tree.report, format_name, terminal);
  if (format_name == "markdown") return markdown_code_block(render_tree(tree, {})) + findings;
  return format_name == "text" ? render_tree(tree, terminal) + '\n' + findings : findings;
}

}  // namespace ldwhy
