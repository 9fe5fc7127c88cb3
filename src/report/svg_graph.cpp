#include <array>

#include "report/graph.hpp"
#include "report/printable.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

// In pixels, for a 12-pixel monospaced font.
constexpr size_t kTenthsPerCharacter = 73;
constexpr size_t kPadding = 6;
constexpr size_t kBoxHeight = 20;
constexpr size_t kRowHeight = 26;
constexpr size_t kColumnGap = 32;
constexpr size_t kMargin = 2;

constexpr size_t kLongestLabel = 44;
// With more, the edges that cut across the tree hide it, and are shown for one node at a time.
constexpr size_t kMostEdgesAtOnce = 20;

struct Box {
  std::string label;
  size_t left = 0;
  size_t width = 0;
  size_t top = 0;
  size_t right() const { return left + width; }
  size_t middle() const { return top + (kBoxHeight / 2); }
};

std::vector<Box> boxes_of(const Graph& graph) {
  std::vector<Box> boxes;
  std::vector<size_t> column_widths(graph.nodes.size());
  for (const Graph::Node& node : graph.nodes) {
    Box& box = boxes.emplace_back(Box{printable(node.label)});
    if (columns_of(box.label) > kLongestLabel)
      box.label = format("{}…", first_columns(box.label, kLongestLabel - 1));
    box.width = (columns_of(box.label) * kTenthsPerCharacter / 10) + (2 * kPadding);
    box.top = kMargin + (node.row * kRowHeight);
    column_widths[node.column] = std::max(column_widths[node.column], box.width);
  }
  std::vector<size_t> lefts{kMargin};
  for (const size_t width : column_widths) lefts.push_back(lefts.back() + width + kColumnGap);
  for (size_t i = 0; i < boxes.size(); ++i) boxes[i].left = lefts[graph.nodes[i].column];
  return boxes;
}

std::string edge_svg(const Graph::Edge& edge, bool is_in_tree, const Box& from, const Box& to) {
  const size_t bend = to.left - std::min(to.left, kColumnGap / 2);
  const bool is_square = is_in_tree || (edge.fails && from.right() < bend);
  const std::string line =
      is_square ? format("H{}V{}H{}", bend, to.middle(), to.left)
                : format("C{} {} {} {} {} {}", from.right() + kColumnGap, from.middle(),
                         to.left - std::min(to.left, kColumnGap), to.middle(), to.left, to.middle());
  return format(R"(<path class="edge{}{}" data-from="{}" data-to="{}" d="M{} {}{}m-5-3l5 3l-5 3"/>)",
                is_in_tree ? "" : " across", edge.fails ? " fails" : "", edge.from, edge.to, from.right(),
                from.middle(), line);
}

std::string node_svg(const Graph::Node& node, const Box& box) {
  constexpr std::array kClassOfState{"", " on-path", " at-fault", " missing"};
  return format(R"(<g class="node{}" tabindex="-1"><title>{}</title>)"
                R"(<rect x="{}" y="{}" width="{}" height="{}" rx="4"/><text x="{}" y="{}">{}</text></g>)",
                kClassOfState.at(static_cast<size_t>(node.state)), html_escaped(node.detail), box.left,
                box.top, box.width, kBoxHeight, box.left + kPadding, box.middle() + 4,
                html_escaped(box.label));
}

}  // namespace

std::string render_svg(const Graph& graph) {
  const std::vector<Box> boxes = boxes_of(graph);
  std::string body;
  for (const bool failing : {false, true}) {  // What is drawn last lies on top.
    for (const Graph::Edge& edge : graph.edges) {
      if (edge.fails != failing) continue;
      body +=
          edge_svg(edge, graph.nodes[edge.to].parent == edge.from, boxes[edge.from], boxes[edge.to]) + '\n';
    }
  }
  size_t width = 0;
  size_t height = 0;
  for (size_t i = 0; i < boxes.size(); ++i) {
    body += node_svg(graph.nodes[i], boxes[i]) + '\n';
    width = std::max(width, boxes[i].right() + kColumnGap);
    height = std::max(height, boxes[i].top + kBoxHeight + kMargin);
  }
  return format(
      R"(<div class="graph"><svg class="{}" width="{}" height="{}" aria-label="Dependency graph">{}</svg></div>)",
      graph.edges.size() > kMostEdgesAtOnce ? "dense" : "", width, height, body);
}

}  // namespace ldwhy
