#include "report/dot_report.hpp"

#include <map>
#include <set>

#include "diagnose/tree.hpp"
#include "report/printable.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// In a label Graphviz expands both backslash sequences and HTML entities.
std::string quoted(std::string_view bytes) {
  const std::string text = replace_all(replace_all(printable(bytes), "&", "&amp;"), "\\", "\\\\");
  return format("\"{}\"", replace_all(text, "\"", "\\\""));
}

class DotGraph {
 public:
  // The first mention of a path decides how it looks.
  size_t node(const std::string& path, std::string_view style = "") {
    const auto [entry, is_new] = numbers_.try_emplace(path, numbers_.size());
    if (is_new) {
      body_ += format("  n{} [label={}, tooltip={}{}];\n", entry->second, quoted(base_name(path)),
                      quoted(path), style);
    }
    return entry->second;
  }

  void edge(size_t from, size_t to, std::string_view label, std::string_view style = "") {
    const std::string line = format("  n{} -> n{} [label={}{}];\n", from, to, quoted(label), style);
    if (edges_.insert(line).second) body_ += line;
  }

  std::string text() const {
    return format(
        "digraph dependencies {{\n  rankdir=LR;\n  node [shape=box, fontname=Helvetica];\n"
        "  edge [fontname=Helvetica, fontsize=9];\n{}}}\n",
        body_);
  }

 private:
  std::map<std::string, size_t> numbers_;
  std::set<std::string> edges_;
  std::string body_;
};

constexpr std::string_view kFailing = ", color=red, fontcolor=red";
constexpr std::string_view kMissing = ", color=red, fontcolor=red, style=dashed";
constexpr std::string_view kLosing = ", color=gray50, fontcolor=gray50, style=dotted";
constexpr std::string_view kRepeated = ", color=gray70";
constexpr std::string_view kBinding = ", color=blue, fontcolor=blue, constraint=false";

void add_requests(DotGraph& graph, const DependencyTree& tree) {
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
      if (request.repeated) {
        graph.edge(requester, node, request.role, kRepeated);
      } else {
        graph.edge(requester, node, request.role.empty() ? request.rule : request.role,
                   request.failed ? kMissing : "");
      }
      for (const LosingCopy& copy : request.losers) {
        graph.edge(requester, graph.node(copy.path + " (lost)", kLosing), copy.rule, kLosing);
      }
    }
    ancestors.push_back(node);
  }
}

}  // namespace

std::string render_dot(const DependencyTree& tree) {
  DotGraph graph;
  add_requests(graph, tree);
  for (const SymbolBinding& binding : tree.bindings) {
    if (binding.definer.empty()) continue;
    const size_t user = graph.node(binding.user);
    graph.edge(user, graph.node(binding.definer), binding.symbol.demangled, kBinding);
  }
  return graph.text();
}

}  // namespace ldwhy
