#pragma once

#include <string>

namespace ldwhy {

// The whole declaration that a name of Microsoft's C++ stands for, or nothing. Systems differ in its spacing,
// and none guards against a name that is made to expand: symbols/microsoft_names.hpp sees to both.
std::string undecorate(const std::string& symbol);

}  // namespace ldwhy
