#pragma once

#include "port/syntax/node.hpp"

// Which of a variable's values each of its uses sees. The order of the source stands for that of the run.
namespace ldwhy::port {

// Whether it is a number that lives in one function, so that its values follow one another there.
bool is_plain_variable(const Entity& entity);
// The uses that see what `variable` is given at `event`. All of them, if none follows it.
Nodes uses_after(const Entity& variable, const Node& event);
// What the variable that `use` names may have been assigned last. For any other entity, all of its sources.
Nodes sources_before(const Node& use);

}  // namespace ldwhy::port
