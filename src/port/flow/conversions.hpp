#pragma once

#include "port/flow/order_tests.hpp"
#include "port/machine.hpp"

namespace ldwhy::port {

// One use of a function or macro that converts a number between the machine's order and a fixed one.
struct Conversion {
  enum Way : uint8_t { Either, ToHost, FromHost };
  std::string name;
  const Node* operand;  // As it is written, without implicit conversions.
  const Node* result;
  long long width;  // 0 if the name does not say.
  Way way;
  // It does nothing on x86, so that no test there shows its misuse.
  bool is_little_endian;
  // Its name says one order, and on this machine it gives the other.
  bool belies_name = false;
};

// A field or an element, whose width is that of the format. A local may be wider than what it holds. Else 0.
long long stored_width(const Node& node);
// What the result is assigned to, or null.
const Node* destination_of(const Conversion& conversion);
bool is_in_place(const Conversion& conversion);

// The conversions of a unit that was parsed for a big-endian machine. For any other, none are looked for.
class Conversions {
 public:
  Conversions(const Program& program, const OrderTests& tests, const Machine& machine);

  const std::deque<Conversion>& all() const { return all_; }
  // Each looks through casts, and gives null if there is none.
  const Conversion* that_takes(const Node& value) const;
  const Conversion* that_gives(const Node& value) const;

  // Whether `value` is plainly in the machine's order: a constant, or the result of arithmetic.
  bool is_computed(const Node& value, int depth = 0) const;
  // Where `value`, or a variable that it is copied to, counts as a number with no conversion on the way.
  const Node* use_as_number(const Node& value, int depth = 0) const;
  // Whether it is put together from bytes with shifts.
  bool is_assembled(const Node& value, int depth = 0) const;
  // A constant in the machine's order, whose bytes are not all the same.
  bool is_ordered_constant(const Node& value) const;
  // Whether `value` is compared or masked with a constant whose bytes have an order.
  bool meets_constant(const Node& value) const;

 private:
  void add_macro_use(const Node& operand);
  void add_call(const Node& call);
  void add(std::string_view name, const Node& operand, const Node& result);
  bool always_swaps(const Conversion& conversion) const;
  bool does_nothing(const Conversion& conversion) const;
  const Node* use_through(const Entity& variable, int depth) const;

  const Program& program_;
  const OrderTests& tests_;
  std::deque<Conversion> all_;
  std::unordered_map<const Node*, Conversion*> by_operand_;
  std::unordered_map<const Node*, const Conversion*> by_result_;
  WalkMemo<const Node*> uses_;
  WalkMemo<bool> computed_;
};

}  // namespace ldwhy::port
