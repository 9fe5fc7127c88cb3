#pragma once

#include <string_view>

namespace ldwhy::port {

// How a target differs from x86-64, as far as source code can tell.
struct Machine {
  std::string_view name;
  std::string_view triplet;
  std::string_view multiarch;  // Its folder under /usr/include.
  bool is_big_endian = false;
  bool is_32_bit = false;
  bool is_x86 = false;
  std::string_view long_double;
};

// Takes a triplet, with or without a vendor, or a name such as `s390x` or `arm64`. Throws UsageError.
const Machine& find_machine(std::string_view target);

}  // namespace ldwhy::port
