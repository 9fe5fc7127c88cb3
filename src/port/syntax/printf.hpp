#pragma once

#include "support/text.hpp"

namespace ldwhy::port {

// For each argument that follows the format, its conversion, such as `%lu`, or `*` for a width. A letter
// that printf lacks is taken to stand for one argument too.
Strings printf_codes(std::string_view pattern);

}  // namespace ldwhy::port
