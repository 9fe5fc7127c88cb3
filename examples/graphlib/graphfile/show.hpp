#pragma once

#include "graph_file.hpp"

namespace graphlib {

// The file's contents as JSON. Throws if its parts do not fit one another.
std::string to_json(const GraphFile& file);

}  // namespace graphlib
