#pragma once

#include "port/flow/order_tests.hpp"
#include "port/flow/origins.hpp"
#include "port/ledger.hpp"

namespace ldwhy::port {

// Empty for what no other file can reach.
std::string key_of(const Entity& entity);
std::string key_of_record(CXType record);
Strings keys_of_fields(CXType record);
// That of the parameter which takes `argument`, if the function is the project's and its body is elsewhere.
std::string key_of_parameter_for(const Node& argument);
// Those of the holders that have one.
Strings keys_of(const Origins& origins);

// Where the bytes behind the pointers that this unit shares come from, and what it does with them.
Testimony testimony_of_buffers(const Program& program, const Buffers& buffers, const OrderTests& tests);

}  // namespace ldwhy::port
