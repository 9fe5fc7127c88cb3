#pragma once

#include "port/flow/conversions.hpp"
#include "port/flow/incoming.hpp"

namespace ldwhy::port {

// A value that is in the machine's own order when its bytes are taken.
struct NativeValue {
  const Node* set_at = nullptr;
  const Entity* field = nullptr;
};

// Follows values backward, to see whether they were put into a fixed order.
class Outgoing {
 public:
  Outgoing(const Program& program, const OrderTests& tests, const Incoming& incoming,
           const Conversions& conversions)
      : program_(program), tests_(tests), incoming_(incoming), conversions_(conversions) {}

  // Nothing if the object of `type` at `pointer` has the same bytes on every machine.
  std::optional<NativeValue> native_object(const Node& pointer, CXType type) const;
  // Only what is seen to be assigned to a field counts.
  std::optional<NativeValue> native_field(CXType type) const;
  bool has_fixed_bytes(const Node& value) const { return is_symmetric(value) || is_converted(value); }

 private:
  bool is_converted(const Node& value) const;
  bool is_converted(const Entity& entity) const;
  bool is_converted_in_place(const Entity& entity, int depth) const;
  bool is_counted_with(const Node& use) const;
  bool is_only_carried(const Entity& entity) const;
  const Node* native_source(const Entity& entity) const;

  const Program& program_;
  const OrderTests& tests_;
  const Incoming& incoming_;
  const Conversions& conversions_;
  mutable std::unordered_map<const Entity*, bool> converted_;
  WalkMemo<bool> in_place_;
};

}  // namespace ldwhy::port
