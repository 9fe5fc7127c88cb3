#include "graph_file.hpp"

#include <ldwhy/wire.hpp>
#include <sstream>

namespace graphlib {
namespace {

namespace wire = ldwhy::wire;

constexpr std::uint64_t kGraphFileMagic = 0xDD2E4FF046B4A13F;
constexpr std::uint64_t kTensorFileMagic = 0xDD5A9FBE3FA2443F;
constexpr std::uint64_t kGraphMagic = 0xDD589FBE35224ABF;
constexpr std::uint64_t kSchemaMagic = 0xDD3C5FFE20046ABF;
constexpr std::uint64_t kRelationMagic = 0xDD2E60F0F6B4A127;
constexpr std::uint64_t kCoordinatesMagic = 0xDD61FFD305DFF127;
constexpr std::uint64_t kCompressedMagic = 0xDD6CD31205DFF127;
constexpr std::uint64_t kVersion = 2;
// Tells a set of format bits from the single format that older releases wrote.
constexpr std::uint64_t kIsSetOfFormats = std::uint64_t{1} << 32;

// The enum that dmlc cannot write on a big-endian machine.
enum class GraphType : std::uint64_t { kHeterogeneous = 2 };
using Reserved = std::array<std::uint8_t, 4064>;

void save(std::ostream& out, const Matrix& matrix) {
  wire::write(out, matrix.format == kCoordinates ? kCoordinatesMagic : kCompressedMagic);
  wire::write(out, matrix.column_count);
  wire::write(out, matrix.row_count);
  for (const Tensor* tensor : {&matrix.rows, &matrix.columns, &matrix.ids}) save(out, *tensor);
  if (matrix.format == kCoordinates) wire::write(out, matrix.rows_sorted);
  wire::write(out, matrix.columns_sorted);
}

Matrix load_matrix(std::istream& in, Format format) {
  Matrix matrix;
  matrix.format = format;
  expect(in, format == kCoordinates ? kCoordinatesMagic : kCompressedMagic, "a matrix");
  matrix.column_count = wire::read<std::int64_t>(in);
  matrix.row_count = wire::read<std::int64_t>(in);
  for (Tensor* tensor : {&matrix.rows, &matrix.columns, &matrix.ids}) load(in, *tensor);
  if (format == kCoordinates) matrix.rows_sorted = wire::read<bool>(in);
  matrix.columns_sorted = wire::read<bool>(in);
  return matrix;
}

void save_schema(std::ostream& out, const Matrix& schema) {
  wire::write(out, kSchemaMagic);
  save(out, schema);
}

Matrix load_schema(std::istream& in) {
  expect(in, kSchemaMagic, "a graph of types");
  return load_matrix(in, kCompressedRows);
}

void save(std::ostream& out, const Relation& relation) {
  std::uint64_t saved_formats = 0;
  for (const Adjacency& adjacency : relation.saved) saved_formats |= adjacency.edges.format;
  wire::write(out, kRelationMagic);
  wire::write(out, kIsSetOfFormats | saved_formats);
  wire::write(out, kIsSetOfFormats | relation.allowed_formats);
  for (const Adjacency& adjacency : relation.saved) {
    save_schema(out, adjacency.schema);
    save(out, adjacency.edges);
  }
}

std::uint32_t load_formats(std::istream& in, bool is_allowed_set) {
  const auto word = wire::read<std::uint64_t>(in);
  if (word > kIsSetOfFormats && word <= kIsSetOfFormats + 7) return static_cast<std::uint32_t>(word);
  if (word >= 1 && word <= 3) return 1U << (word - 1);
  if (word == 0 && is_allowed_set) return Relation().allowed_formats;
  reject(in, 8, "expected a set of sparse formats");
}

void load(std::istream& in, Relation& relation) {
  expect(in, kRelationMagic, "the edges of one type");
  const std::uint32_t saved_formats = load_formats(in, false);
  relation.allowed_formats = load_formats(in, true);
  for (const Format format : {kCoordinates, kCompressedRows, kCompressedColumns}) {
    if (saved_formats & format) relation.saved.push_back({load_schema(in), load_matrix(in, format)});
  }
}

template <class Item>
void save_each(std::ostream& out, const std::vector<Item>& items) {
  wire::write<std::uint64_t>(out, items.size());
  for (const Item& item : items) save(out, item);
}

template <class Item>
void load_each(std::istream& in, std::vector<Item>& items) {
  for (auto left = wire::read<std::uint64_t>(in); left > 0; --left) load(in, items.emplace_back());
}

void save(std::ostream& out, const Graph& graph) {
  wire::write(out, kGraphMagic);
  save_schema(out, graph.schema);
  save_each(out, graph.relations);
  wire::write(out, graph.node_counts);
  save_each(out, graph.node_data);
  save_each(out, graph.edge_data);
  wire::write(out, graph.node_types);
  wire::write(out, graph.edge_types);
}

void load(std::istream& in, Graph& graph) {
  expect(in, kGraphMagic, "a graph");
  graph.schema = load_schema(in);
  load_each(in, graph.relations);
  graph.node_counts = wire::read<std::vector<std::int64_t>>(in);
  load_each(in, graph.node_data);
  load_each(in, graph.edge_data);
  graph.node_types = wire::read<std::vector<std::string>>(in);
  graph.edge_types = wire::read<std::vector<std::string>>(in);
}

std::uint64_t position(std::ostream& out) { return static_cast<std::uint64_t>(std::streamoff(out.tellp())); }

void save_graphs(std::ostream& out, const GraphFile& file) {
  wire::write(out, kGraphFileMagic);
  wire::write(out, kVersion);
  wire::write(out, GraphType::kHeterogeneous);
  wire::write<std::uint64_t>(out, file.graphs.size());
  wire::write(out, Reserved{});

  // The labels come after the offset of their own end.
  std::ostringstream labels;
  save(labels, file.labels);
  wire::write(out, position(out) + 8 + position(labels));
  save(out, file.labels);

  std::vector<std::uint64_t> offsets;
  for (const Graph& graph : file.graphs) {
    offsets.push_back(position(out));
    save(out, graph);
  }
  const std::uint64_t index_size = 8 + 8 * std::uint64_t{offsets.size()};
  wire::write(out, index_size);
  wire::write(out, offsets);
  wire::write(out, index_size);
}

void load_graphs(std::istream& in, GraphFile& file) {
  expect(in, kVersion, "version 2");
  if (wire::read<GraphType>(in) != GraphType::kHeterogeneous) reject(in, 8, "expected graph type 2");
  const auto count = wire::read<std::uint64_t>(in);
  wire::read<Reserved>(in);
  wire::read<std::uint64_t>(in);
  load(in, file.labels);
  while (file.graphs.size() < count) load(in, file.graphs.emplace_back());
  expect(in, 8 + 8 * count, "the size of the index");
  wire::read<std::vector<std::uint64_t>>(in);
  expect(in, 8 + 8 * count, "the size of the index");
}

}  // namespace

GraphFile load_file(std::istream& in) {
  GraphFile file;
  const auto magic = wire::read<std::uint64_t>(in);
  if (magic == kGraphFileMagic) {
    load_graphs(in, file);
  } else if (magic == kTensorFileMagic) {
    file.tensors_only = true;
    wire::read<std::uint64_t>(in);
    load(in, file.labels);
  } else {
    reject(in, 8, "this is not a file of DGL's graphs or tensors");
  }
  return file;
}

void save_file(std::ostream& out, const GraphFile& file) {
  if (!file.tensors_only) return save_graphs(out, file);
  wire::write(out, kTensorFileMagic);
  wire::write<std::uint64_t>(out, file.labels.size());
  save(out, file.labels);
}

}  // namespace graphlib
