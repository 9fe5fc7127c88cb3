#pragma once

#include "findings/finding.hpp"

namespace ldwhy {

// One page that fetches nothing. Without scripts it lacks only the filter and the highlighting in its graphs.
std::string render_html(const Report& report);

}  // namespace ldwhy
