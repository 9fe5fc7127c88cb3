#pragma once

#include "port/flow/walk_memo.hpp"
#include "port/syntax/program.hpp"

namespace ldwhy::port {

// Finds the places where the code asks for the machine's byte order, in the preprocessor or at run time.
class OrderTests {
 public:
  explicit OrderTests(const Program& program) : program_(program), unit_(program.unit()) {}

  // Whether the result of such a test decides if `node` runs, or what it expands to.
  bool governs(const Node& node) const;
  // The same, but not for merely being in the argument of a macro that asks.
  bool is_decided(const Node& node) const;
  // Whether it is written in the body of a macro that is defined under such a test.
  bool is_in_order_macro(const Node& node) const;
  // Whether it is written in the body of a macro, where a conversion that does nothing here leaves no trace.
  bool may_be_converted_in_macro(const Node& node) const;
  // Whether what the macro expands to depends on the order.
  bool is_order_macro(std::string_view name) const;
  // Whether it is named as a conversion, and is not seen to reverse bytes on every machine.
  bool converts(const Entity& function) const;
  // Whether its body reverses bytes with no test of any kind.
  bool always_swaps(const Entity& function) const;
  // Whether every call of the function that holds `node` is so governed.
  bool governs_callers(const Node& node, int depth = 0) const;
  // Whether `entity` is declared, or named, within such an #if: even in a branch that the target skips.
  bool mentions(const Entity& entity) const;
  // That, or one of its uses is governed.
  bool attends_to(const Entity& entity) const;
  // `is_little_endian() ? "LSF" : "MSF"`, anywhere in the unit: its format may record the order.
  bool picks_constant_by_order() const;
  // Whether `node` is what a swap that runs only sometimes takes or gives, as in `if (foreign) n = bswap(n)`.
  bool is_conditional_swap(const Node& node) const;

 private:
  // `#define SIZE(header) le32toh((header)->size)` depends on the order, but is no test of it.
  bool only_converts(std::string_view name, int depth = 0) const;
  bool is_order_conditional(const Conditional& conditional) const;
  bool is_in_order_conditional(const Place& place) const;
  bool is_named_in_order_conditional(const Node& function, std::string_view name) const;
  bool is_swap(const Node& node) const;
  bool is_there_to_swap(const Node& branch, const Node& swapped) const;
  bool is_test(const Node& expression) const;
  bool holds_order(const Entity& entity) const;
  const Node* first_guard_in(const Node& block) const;
  bool follows_early_exit(const Node& node) const;

  const Program& program_;
  const Unit& unit_;
  mutable std::optional<bool> picks_constant_;
  mutable std::map<std::string, bool, std::less<>> macros_;
  mutable std::unordered_map<const Entity*, bool> entities_;
  mutable std::unordered_map<const Node*, bool> tests_;
  mutable std::unordered_map<const Node*, const Node*> guards_;
  WalkMemo<bool> callers_;
};

// `(((uint8_t*)&x)[1] << 8) + ((uint8_t*)&x)[0]`, or the reverse: a conversion that is right on any machine
// without a test.
bool reassembles_parameter(const Entity& function);
// `probe.word == 0x01020304`
bool is_compared_with_pattern(const Node& node);
// By the names in it: `if (file->needs_swap)`, `if (magic != MAGIC)`.
bool may_ask_for_order(const Node& condition);
// Whether the narrow `read` of `wide` is itself the test: `int one = 1; return *(char*)&one;`.
bool is_order_probe(const Node& read, const Nodes& values);

}  // namespace ldwhy::port
