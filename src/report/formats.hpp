#pragma once

#include "findings/finding.hpp"
#include "report/screen.hpp"

// The formats, each in a file of its own.
namespace ldwhy {

struct DependencyTree;

// The values of --format.
inline Strings report_format_names() { return {"text", "json", "sarif", "markdown", "html"}; }
Strings tree_format_names();

// `format_name` is one of those.
std::string render(const Report& report, std::string_view format_name, const Terminal& terminal);
std::string render(const DependencyTree& tree, std::string_view format_name, const Terminal& terminal);

std::string render_text(const Report& report, const Terminal& terminal);
std::string render_json(const Report& report);
// SARIF 2.1.0: a rule for each cause that occurs, and a result for each finding of each target.
std::string render_sarif(const Report& report);
// For a bug report on a site that renders CommonMark or GitHub's dialect.
std::string render_markdown(const Report& report);
// `text` is printable lines, each with its newline.
std::string markdown_code_block(std::string_view text, std::string_view language = "text");
// One page that fetches nothing. Without scripts it lacks only the filter and the highlighting in its graphs.
std::string render_html(const Report& report);
// One line, escaped as pkg-config does it: for a Makefile, or for a shell's `eval`.
std::string render_flags(const Strings& flags);

// The requests and, if a symbol was asked about, its bindings; not the findings.
std::string render_tree(const DependencyTree& tree, const Terminal& terminal);
// The report of the tree's one target, which gains "tree", "bindings" and "definitions".
std::string render_json(const DependencyTree& tree);
// For Graphviz: a node for each file, and an edge for each request, labelled with the rule that answered it.
std::string render_dot(const DependencyTree& tree);

}  // namespace ldwhy
