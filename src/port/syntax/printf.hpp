#pragma once

#include "support/text.hpp"

namespace ldwhy::port {

// For each argument that follows the format, its conversion, such as `%lu`, or `*` for a width. Nothing if
// the format has a conversion that printf lacks.
Strings printf_codes(std::string_view pattern);

}  // namespace ldwhy::port
