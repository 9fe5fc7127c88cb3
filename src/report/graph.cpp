#include "report/graph.hpp"

#include <map>

#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using State = Graph::State;

class GraphBuilder {
 public:
  void add_loaded(const std::vector<LoadedFile>& loaded) {
    for (const LoadedFile& entry : loaded) file(entry.path);
    for (const LoadedFile& entry : loaded) {
      for (const LoadedFile::Need& need : entry.needs) {
        const size_t to = need.file ? file(loaded.at(*need.file).path) : absent(need.name, "not loaded");
        connect(file(entry.path), to);
      }
    }
  }

  void add_failing_path(const Finding& finding) {
    if (finding.severity != Severity::Error || (finding.chain.empty() && finding.object.empty())) return;
    std::optional<size_t> last;
    const auto extend = [&](size_t node, State state) {
      graph_.nodes[node].state = std::max(graph_.nodes[node].state, state);
      if (last) connect(*last, node, true);
      last = node;
    };
    for (const std::string& path : finding.chain) extend(file(path), State::OnFailingPath);
    extend(last ? *last : file(finding.object), State::AtFault);
    if (!finding.missing.empty()) {
      extend(absent(finding.missing, words(finding.message)), State::Missing);
    } else if (const std::string symbols = symbols_in_brief(finding); !symbols.empty()) {
      extend(node("symbols " + symbols, {symbols.substr(0, symbols.find(':')), symbols}), State::Missing);
    }
  }

  Graph finish() {
    choose_parents();
    place();
    return std::move(graph_);
  }

 private:
  size_t node(const std::string& key, const Graph::Node& if_new) {
    const auto [entry, is_new] = nodes_.try_emplace(key, graph_.nodes.size());
    if (is_new) graph_.nodes.push_back(if_new);
    return entry->second;
  }

  size_t file(const std::string& path) {
    return node("file " + without_dots(path), {std::string(base_name(path)), path});
  }

  size_t absent(const std::string& name, const std::string& reason) {
    return node("absent " + name, {name, name + ": " + reason, State::Missing});
  }

  void connect(size_t from, size_t to, bool fails = false) {
    if (from == to) return;
    const auto [entry, is_new] = edges_.try_emplace({from, to}, graph_.edges.size());
    if (is_new) graph_.edges.push_back({from, to});
    if (fails) graph_.edges[entry->second].fails = true;
  }

  // The node itself, and then its ancestors.
  std::vector<size_t> lineage(size_t node) const {
    std::vector<size_t> line{node};
    while (const auto parent = graph_.nodes[line.back()].parent) line.push_back(*parent);
    return line;
  }

  // On a failing path the deepest requester is the parent, so that those paths all run to the right.
  // Elsewhere it is the first, which is the one that loaded the file.
  void choose_parents() {
    for (const bool failing : {true, false}) {
      for (const Graph::Edge& edge : graph_.edges) {
        std::optional<size_t>& parent = graph_.nodes[edge.to].parent;
        if (edge.fails != failing || (parent && !failing)) continue;
        const std::vector<size_t> above = lineage(edge.from);
        if (!has(above, edge.to) && (!parent || above.size() > lineage(*parent).size())) parent = edge.from;
      }
    }
  }

  // Each leaf has a row of its own, and a parent shares the row of its first child.
  void place() {
    std::vector<size_t> order(graph_.nodes.size());
    for (size_t i = 0; i < order.size(); ++i) order[i] = order.size() - 1 - i;
    std::ranges::stable_partition(order, [&](size_t i) { return graph_.nodes[i].state == State::Healthy; });
    std::vector<std::vector<size_t>> children(order.size());
    std::vector<size_t> pending;  // Like each list of children, it is taken from the back.
    for (const size_t i : order)
      (graph_.nodes[i].parent ? children[*graph_.nodes[i].parent] : pending).push_back(i);
    size_t row = 0;
    while (!pending.empty()) {
      const size_t i = pending.back();
      pending.pop_back();
      Graph::Node& placed = graph_.nodes[i];
      placed.column = placed.parent ? graph_.nodes[*placed.parent].column + 1 : 0;
      placed.row = children[i].empty() ? row++ : row;
      append(pending, children[i]);
    }
  }

  Graph graph_;
  std::map<std::string, size_t> nodes_;
  std::map<std::pair<size_t, size_t>, size_t> edges_;
};

}  // namespace

Graph graph_of(const Target& target) {
  GraphBuilder builder;
  if (target.loaded) builder.add_loaded(*target.loaded);
  for (const Finding& finding : target.findings) builder.add_failing_path(finding);
  return builder.finish();
}

Graph graph_of(std::span<const Occurrence> occurrences) {
  GraphBuilder builder;
  for (const Occurrence& occurrence : occurrences) builder.add_failing_path(*occurrence.finding);
  return builder.finish();
}

}  // namespace ldwhy
