#pragma once

#include <string_view>

namespace ldwhy {

// Whether a link with this output, an absolute path, is one by which a build system tries out the toolchain.
bool is_output_of_probe(std::string_view path);

}  // namespace ldwhy
