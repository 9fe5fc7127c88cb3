#pragma once

#include "port/syntax/node.hpp"

// The idioms by which bytes are only room for something else.
namespace ldwhy::port {

// `(int*)arena_take(size)`
bool is_allocation(const Node& cast);
// `text - sizeof(struct header)`, `((int*)list)[-1]`: what an allocation keeps in front of its user's bytes.
bool is_header_before(const Node& cast);
// `return (T*)top;`: a stack or a pool hands out room, or a block is carved into arrays.
bool is_handed_out(const Node& cast);
// `depth == 8 ? bytes[i] : ((uint16_t*)bytes)[i]`: the caller says what the elements are.
bool is_one_of_several_types(const Node& cast);
// `const size_t* words = buffer`, to step through bytes faster.
bool is_view_of_bytes(const Node& pointer, int depth = 0);
// Whether the array is given numbers, or read as numbers, under its own type: otherwise it is only room.
bool is_used_as_declared(const Entity* holder);

}  // namespace ldwhy::port
