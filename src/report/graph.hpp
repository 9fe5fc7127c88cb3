#pragma once

#include <span>

#include "report/summary.hpp"

namespace ldwhy {

// Who loads whom, laid out on a grid as a tree that grows to the right, with the failing paths on top.
struct Graph {
  enum class State : uint8_t { Healthy, OnFailingPath, AtFault, Missing };
  struct Node {
    std::string label;
    std::string detail;
    State state = State::Healthy;
    std::optional<size_t> parent{};  // In the tree. Any other edge to the node cuts across it.
    size_t column = 0;
    size_t row = 0;
  };
  struct Edge {
    size_t from = 0;
    size_t to = 0;
    bool fails = false;
  };
  std::vector<Node> nodes;
  std::vector<Edge> edges;
};

// All that a target loads, with the paths to its errors.
Graph graph_of(const Target& target);
// The paths to these errors alone, for files found by a scan.
Graph graph_of(std::span<const Occurrence> occurrences);
// An <svg> element for the HTML page, whose style sheet colours it.
std::string render_svg(const Graph& graph);

}  // namespace ldwhy
