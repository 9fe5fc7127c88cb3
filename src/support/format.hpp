#pragma once

#include <fmt/core.h>

#include <string>

namespace ldwhy {

std::string format_erased(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, with fmt's implementation compiled once instead of in every file.
template <class... Arguments>
std::string format(fmt::format_string<const Arguments&...> pattern, const Arguments&... arguments) {
  return format_erased(pattern, fmt::make_format_args(arguments...));
}

}  // namespace ldwhy
