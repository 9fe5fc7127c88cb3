#pragma once

#include "report/graph.hpp"

namespace ldwhy {

// An <svg> element for the HTML page, whose style sheet colours it.
std::string render_svg(const Graph& graph);

}  // namespace ldwhy
