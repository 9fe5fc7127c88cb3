// The files of dgl.save_graphs (version 2) and of dgl.data.utils.save_tensors.
#pragma once

#include "tensor.hpp"

namespace graphlib {

enum Format : std::uint32_t { kCoordinates = 1, kCompressedRows = 2, kCompressedColumns = 4 };

// A sparse matrix. As kCompressedColumns it holds the transpose.
struct Matrix {
  Format format = kCompressedRows;
  std::int64_t row_count = 0, column_count = 0;
  Tensor rows;  // Each entry's row, or where each row starts if the matrix is compressed.
  Tensor columns;
  Tensor ids;  // Empty for 0, 1, 2 and so on.
  bool rows_sorted = false, columns_sorted = false;
};

// The edges of one type, in one format.
struct Adjacency {
  Matrix schema;
  Matrix edges;
};

struct Relation {
  std::uint32_t allowed_formats = kCoordinates | kCompressedRows | kCompressedColumns;
  std::vector<Adjacency> saved;  // At least one, in the order of Format.
};

struct Graph {
  Matrix schema;  // From node type to node type, with edge types as its ids.
  std::vector<Relation> relations;
  std::vector<std::int64_t> node_counts;
  std::vector<NamedTensors> node_data, edge_data;
  std::vector<std::string> node_types, edge_types;
};

struct GraphFile {
  bool tensors_only = false;
  NamedTensors labels;
  std::vector<Graph> graphs;
};

GraphFile load_file(std::istream& in);

// The stream must be at its start, and able to tell its position.
void save_file(std::ostream& out, const GraphFile& file);

}  // namespace graphlib
