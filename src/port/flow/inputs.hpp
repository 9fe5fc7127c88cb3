#pragma once

#include "port/syntax/node.hpp"

namespace ldwhy::port {

// Where `value` enters from a file, a socket or a user, if it has 32 bits or more there and nothing on its
// way holds it against an upper limit. Else null.
const Node* unchecked_input_of(const Node& value);

}  // namespace ldwhy::port
