#pragma once

#include "port/syntax/node.hpp"

// What a plain char can hold, and what becomes of it once it is widened.
namespace ldwhy::port {

inline constexpr long long kFirstHighByte = 128;

// Where a value that does not fit in seven bits enters what `character` reads. Null if none is seen to.
const Node* high_value_in(const Node& character);
// Whether more than the low eight bits of the widened `value` count.
bool is_used_as_number(const Node& value);
// Whether the expression that `value` is part of is cut down again, by a mask or a cast to one byte.
bool is_masked_later(const Node& value);
// The letter of the conversion that a printf format gives to `argument`, or 0.
char conversion_for(const Node& argument);

}  // namespace ldwhy::port
