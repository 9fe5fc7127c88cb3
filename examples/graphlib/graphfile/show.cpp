#include "show.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <stdexcept>

namespace graphlib {
namespace {

using Texts = std::vector<std::string>;

void require(bool condition, const char* problem) {
  if (!condition) throw std::runtime_error(problem);
}

// JSON is written by hand so that a cross compiler with no libraries can build this.
std::string joined(const char* open, const Texts& items, const char* close) {
  std::string text = open;
  for (const std::string& item : items) text += (&item == items.data() ? "" : ", ") + item;
  return text + close;
}

std::string list(const Texts& items) { return joined("[", items, "]"); }
std::string object(const Texts& members) { return joined("{", members, "}"); }

std::string quoted(const std::string& name) {
  std::string text = "\"";
  for (const char letter : name) {
    const unsigned code = static_cast<unsigned char>(letter);
    char escape[8];
    std::snprintf(escape, sizeof escape, "\\u%04x", code);
    text += code < 32 || code == 127 || letter == '"' || letter == '\\' ? escape : std::string(1, letter);
  }
  return text + '"';
}

std::string member(const std::string& name, const std::string& value) { return quoted(name) + ": " + value; }

// JSON has no numbers for these three, so they are strings.
std::string number(double value) {
  if (std::isnan(value)) return quoted("nan");
  if (std::isinf(value)) return quoted(value < 0 ? "-inf" : "inf");
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

std::string number(float value) { return number(double{value}); }

std::string number(Half half) {
  const int bits = static_cast<int>(half), exponent = (bits >> 10) & 31, fraction = bits & 1023;
  double size = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? HUGE_VAL : std::nan("");
  return number(bits >> 15 ? -size : size);
}

// A shift finds the float's upper half in either byte order, where a 16-bit pointer into it would not.
std::string number(BrainHalf half) {
  const std::uint32_t bits = static_cast<std::uint32_t>(half) << 16;
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return number(value);
}

template <class Integer>
std::string number(Integer value) {
  return std::to_string(value);
}

template <class Number>
Texts numbers(const std::vector<Number>& values) {
  Texts texts;
  for (const Number value : values) texts.push_back(number(value));
  return texts;
}

// Nested by the shape, from the innermost axis outwards. A tensor without elements is an empty list.
std::string nested_values(const Tensor& tensor) {
  Texts items = std::visit([](const auto& values) { return numbers(values); }, tensor.values);
  if (items.empty()) return "[]";
  for (auto extent = tensor.shape.rbegin(); extent != tensor.shape.rend(); ++extent) {
    const auto length = static_cast<std::ptrdiff_t>(*extent);
    Texts groups;
    for (auto at = items.begin(); at != items.end(); at += length) groups.push_back(list({at, at + length}));
    items = std::move(groups);
  }
  return items[0];
}

std::string show(const NamedTensors& tensors) {
  Texts members;
  for (const auto& [name, tensor] : tensors) {
    members.push_back(member(name, object({member("dtype", quoted(type_name(tensor))),
                                           member("shape", list(numbers(tensor.shape))),
                                           member("values", nested_values(tensor))})));
  }
  return object(members);
}

// In the order of the edges' ids.
struct Edges {
  std::vector<std::int64_t> sources, destinations;
};

std::vector<std::int64_t> row_of_each_entry(const Matrix& matrix, std::size_t entries) {
  std::vector<std::int64_t> starts = indices_of(matrix.rows), rows;
  if (matrix.format == kCoordinates) return starts;
  require(!starts.empty() && starts.front() == 0 && starts.back() == static_cast<std::int64_t>(entries) &&
              std::is_sorted(starts.begin(), starts.end()),
          "a matrix's rows do not cover its entries");
  for (std::size_t row = 1; row < starts.size(); ++row) {
    rows.resize(static_cast<std::size_t>(starts[row]), static_cast<std::int64_t>(row - 1));
  }
  return rows;
}

Edges edges_of(const Matrix& matrix) {
  const auto columns = indices_of(matrix.columns), ids = indices_of(matrix.ids);
  const auto rows = row_of_each_entry(matrix, columns.size());
  require(rows.size() == columns.size() && (ids.empty() || ids.size() == rows.size()),
          "a matrix's arrays differ in length");
  Edges edges{rows, columns};
  for (std::size_t entry = 0; entry < ids.size(); ++entry) {
    require(static_cast<std::uint64_t>(ids[entry]) < ids.size(), "an edge's id is out of range");
    edges.sources[static_cast<std::size_t>(ids[entry])] = rows[entry];
    edges.destinations[static_cast<std::size_t>(ids[entry])] = columns[entry];
  }
  if (matrix.format == kCompressedColumns) edges.sources.swap(edges.destinations);
  return edges;
}

std::string node_type(const Graph& graph, std::int64_t index) {
  require(static_cast<std::uint64_t>(index) < graph.node_types.size(), "a node type is out of range");
  return quoted(graph.node_types[static_cast<std::size_t>(index)]);
}

std::string show(const Graph& graph) {
  const Edges schema = edges_of(graph.schema);
  const std::size_t node_types = graph.node_types.size(), edge_types = graph.edge_types.size();
  require(graph.node_counts.size() == node_types && graph.node_data.size() == node_types &&
              graph.relations.size() == edge_types && graph.edge_data.size() == edge_types &&
              schema.sources.size() == edge_types && edge_types > 0,
          "a graph's lists of types differ in length");
  Texts counts, node_data, relations;
  for (std::size_t type = 0; type < node_types; ++type) {
    counts.push_back(member(graph.node_types[type], number(graph.node_counts[type])));
    node_data.push_back(member(graph.node_types[type], show(graph.node_data[type])));
  }
  for (std::size_t type = 0; type < edge_types; ++type) {
    const Edges edges = edges_of(graph.relations[type].saved[0].edges);
    const Texts names = {node_type(graph, schema.sources[type]), quoted(graph.edge_types[type]),
                         node_type(graph, schema.destinations[type])};
    relations.push_back(object({member("etype", list(names)), member("src", list(numbers(edges.sources))),
                                member("dst", list(numbers(edges.destinations))),
                                member("data", show(graph.edge_data[type]))}));
  }
  return object({member("idtype", quoted(type_name(graph.relations[0].saved[0].edges.columns))),
                 member("num_nodes", object(counts)), member("edges", list(relations)),
                 member("ndata", object(node_data))});
}

}  // namespace

std::string to_json(const GraphFile& file) {
  if (file.tensors_only) return show(file.labels);
  Texts graphs;
  for (const Graph& graph : file.graphs) graphs.push_back(show(graph));
  return object({member("graphs", list(graphs)), member("labels", show(file.labels))});
}

}  // namespace graphlib
