#pragma once

#include <string_view>

// The compiler options and headers that only x86 has.
namespace ldwhy {

// It chooses a processor or one of its features: -mavx2, -mno-sse, -march=haswell.
bool is_x86_feature_option(std::string_view option);
// That, or one which x86 shares with only a few machines, as it does -m64.
bool is_x86_option(std::string_view option);

// Both take the name that stands in an #include.
bool is_x86_header(std::string_view name);
// It exists for one architecture only, whichever that is.
bool is_architecture_header(std::string_view name);

}  // namespace ldwhy
