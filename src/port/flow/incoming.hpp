#pragma once

#include "port/flow/order_tests.hpp"

namespace ldwhy::port {

// What becomes of a value whose bytes were taken as they lay.
struct Fate {
  enum Kind : uint8_t {
    Carried,      // Only copied, or compared with its like: the order does not matter.
    Interpreted,  // Used as a number.
    Converted,    // Put into the machine's order.
  };
  Kind kind = Carried;
  const Node* at = nullptr;
  const Entity* field = nullptr;  // For a struct, the field that decides.
};

// Follows such values forward, through variables, calls and returns.
class Incoming {
 public:
  Incoming(const Program& program, const OrderTests& tests) : program_(program), tests_(tests) {}

  Fate of_value(const Node& value) const;
  // For an object of `type`, at `pointer`, that has just been filled.
  Fate of_object(const Node& pointer, CXType type) const;
  // For a struct that lies over bytes, whose own fate is `whole`.
  Fate of_fields(CXType type, Fate whole) const;
  // Every use as a number of the variable or field that `fate` was settled by.
  Nodes uses_like(const Fate& fate) const;
  // Whether `value` is itself such a value.
  bool is_raw(const Node& value, int depth = 0) const;
  bool is_filled_raw(const Entity& entity) const;

 private:
  Fate of_entity(const Entity& entity) const;
  Fate of_entity_after(const Entity& entity, const Node& event) const;
  Fate of_storage(const Entity& entity, int depth) const;
  Fate of_argument(const Node& argument) const;
  std::optional<Fate> of_operand(const Node& operand) const;
  bool is_made_for_order(const Node& value) const;
  bool ignores_order(const Node& other) const;

  const Program& program_;
  const OrderTests& tests_;
  mutable std::unordered_map<const Entity*, Fate> fates_;
  mutable std::unordered_map<const Node*, Fate> later_fates_;
  WalkMemo<bool> raw_;
  WalkMemo<Fate> owners_;
};

// A constant whose bytes are all the same, such as 0 or ~0.
bool is_symmetric(const Node& value);
// `byte * 0x01010101`, whose bytes are all the same too.
bool is_splat(const Node& value);
// `KIND_FILE = htole32(1)`
bool is_defined_by_conversion(CXCursor constant);
// `__be32`, `in_port_t`, or an enum of such constants: a type that says that its order is fixed.
bool has_fixed_order(CXType type);
bool has_little_endian_type(CXType type);

}  // namespace ldwhy::port
