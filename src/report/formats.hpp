#pragma once

#include "findings/finding.hpp"
#include "report/screen.hpp"

namespace ldwhy {

struct DependencyTree;

// The values of --format.
std::vector<std::string> report_format_names();
std::vector<std::string> tree_format_names();

// `format_name` is one of those.
std::string render(const Report& report, std::string_view format_name, const Terminal& terminal);
std::string render(const DependencyTree& tree, std::string_view format_name, const Terminal& terminal);

}  // namespace ldwhy
