// Reads and writes DGL's graph files, with the same bytes on every machine.
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

#include "graph_file.hpp"
#include "show.hpp"

namespace graphlib {
namespace {

constexpr const char* kUsage =
    "usage: graphfile show FILE      print its contents as JSON\n"
    "       graphfile copy FILE OUT  decode it, and write it again\n"
    "       graphfile ring N OUT     write a ring of N nodes, from 1 to 1000000\n";

template <class Element>
Tensor flat(std::vector<Element> values) {
  return {{static_cast<std::int64_t>(values.size())}, std::move(values)};
}

// Node i has the id i * 0x0102030405, and its edge to the next node weighs i + 0.5.
GraphFile ring(std::int64_t size) {
  using Indices = std::vector<std::int64_t>;
  Indices sources, destinations, ids;
  std::vector<float> weights;
  for (std::int64_t node = 0; node < size; ++node) {
    sources.push_back(node);
    destinations.push_back((node + 1) % size);
    ids.push_back(node * 0x0102030405);
    weights.push_back(static_cast<float>(node) + 0.5F);
  }
  const Matrix edges{kCoordinates, size, size, flat(sources), flat(destinations), flat(Indices())};
  Graph graph;
  graph.schema = {kCompressedRows, 1, 1, flat(Indices{0, 1}), flat(Indices{0}), flat(Indices{0})};
  graph.relations.emplace_back().saved = {{graph.schema, edges}};
  graph.node_counts = {size};
  graph.node_data = {{{"id", flat(ids)}}};
  graph.edge_data = {{{"weight", flat(weights)}}};
  graph.node_types = {"_N"};
  graph.edge_types = {"_E"};
  return {false, {{"size", flat(Indices{size})}}, {graph}};
}

// Zero if the text is not an allowed size.
std::int64_t ring_size(const std::string& text) {
  std::int64_t size = 0;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, size).ptr == end && size > 0 && size <= 1000000 ? size : 0;
}

GraphFile read(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  try {
    if (!in) throw std::runtime_error(std::strerror(errno));
    return load_file(in);
  } catch (const std::exception& error) {
    throw std::runtime_error(path + ": " + error.what());
  }
}

// Through memory, since the format holds offsets and `path` may be a pipe.
void write(const std::string& path, const GraphFile& file) {
  std::ostringstream bytes;
  save_file(bytes, file);
  std::ofstream out(path, std::ios::binary);
  if (!(out << bytes.str() << std::flush)) throw std::runtime_error(path + ": " + std::strerror(errno));
}

int run(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "show") {
    std::cout << to_json(read(words[1])) << std::endl;
    return std::cout ? 0 : 1;
  }
  if (words.size() == 3 && words[0] == "copy") {
    write(words[2], read(words[1]));
  } else if (words.size() == 3 && words[0] == "ring" && ring_size(words[1]) > 0) {
    write(words[2], ring(ring_size(words[1])));
  } else {
    std::cerr << kUsage;
    return 2;
  }
  return 0;
}

}  // namespace
}  // namespace graphlib

int main(int argc, char** argv) {
  try {
    return graphlib::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "graphfile: " << error.what() << '\n';
    return 1;
  }
}
