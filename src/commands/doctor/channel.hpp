#pragma once

#include <string>
#include <string_view>

namespace ldwhy {

// What may be said in public of the conda channel at `address`. No part of the address is copied, since any
// can be a secret: the result is made of the names of well-known channels.
std::string describe_channel(std::string_view address);

}  // namespace ldwhy
