#include <map>
#include <set>

#include "diagnose/tree.hpp"
#include "report/formats.hpp"
#include "report/printable.hpp"
#include "report/sentence.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

// In a label Graphviz expands both backslash sequences and HTML entities.
std::string dot_string(std::string_view bytes) {
  const std::string text = replace_all(replace_all(printable(bytes), "&", "&amp;"), "\\", "\\\\");
  return format("\"{}\"", replace_all(text, "\"", "\\\""));
}

struct DotGraph {
  // The first mention of a path decides how it looks.
  size_t node(const std::string& path, std::string_view style = "") {
    const auto [entry, is_new] = numbers.try_emplace(path, numbers.size());
    if (is_new) {
      body += format("  n{} [label={}, tooltip={}{}];\n", entry->second, dot_string(base_name(path)),
                     dot_string(path), style);
    }
    return entry->second;
  }

  void edge(size_t from, size_t to, std::string_view label, std::string_view style = "") {
    const std::string line = format("  n{} -> n{} [label={}{}];\n", from, to, dot_string(label), style);
    if (edges.insert(line).second) body += line;
  }

  std::map<std::string, size_t> numbers;
  std::set<std::string> edges;
  std::string body;
};

constexpr std::string_view kFailing = ", color=red, fontcolor=red";
constexpr std::string_view kMissing = ", color=red, fontcolor=red, style=dashed";
constexpr std::string_view kLosing = ", color=gray50, fontcolor=gray50, style=dotted";
constexpr std::string_view kRepeated = ", color=gray70";
constexpr std::string_view kBinding = ", color=blue, fontcolor=blue, constraint=false";

}  // namespace

std::string render_dot(const DependencyTree& tree) {
  DotGraph graph;
  std::set<std::string_view> at_fault;
  for (const Finding& finding : tree.report.targets.at(0).findings) {
    if (finding.severity == Severity::Error) at_fault.insert(finding.object);
  }
  std::vector<size_t> ancestors;
  for (const TreeNode& request : tree.nodes) {
    const std::string_view style = at_fault.contains(request.path) ? kFailing : "";
    // A name that fails is not the file that has it for a path.
    const size_t node = request.failed
                            ? graph.node(request.name + " (not loaded)", kMissing)
                            : graph.node(request.path.empty() ? request.name : request.path, style);
    ancestors.resize(request.depth);
    if (!ancestors.empty()) {
      const size_t requester = ancestors.back();
      const std::string label =
          request.repeated || !request.role.empty() ? request.role : words(request.rule);
      graph.edge(requester, node, label, request.repeated ? kRepeated : request.failed ? kMissing : "");
      for (const LosingCopy& copy : request.losers)
        graph.edge(requester, graph.node(copy.path + " (lost)", kLosing), words(copy.rule), kLosing);
    }
    ancestors.push_back(node);
  }
  for (const SymbolBinding& binding : tree.bindings) {
    if (binding.definer.empty()) continue;
    const size_t user = graph.node(binding.user);
    graph.edge(user, graph.node(binding.definer), demangle(binding.symbol.name), kBinding);
  }
  return format(
      "digraph dependencies {{\n  rankdir=LR;\n  node [shape=box, fontname=Helvetica];\n"
      "  edge [fontname=Helvetica, fontsize=9];\n{}}}\n",
      graph.body);
}

}  // namespace ldwhy
