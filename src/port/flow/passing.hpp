#pragma once

#include "port/flow/slots.hpp"

namespace ldwhy::port {

// The other end of a value that is only passed on, where nothing suggests a fixed byte order.
struct NativeEnd {
  const Entity* field = nullptr;  // Another file may know better of this.
};

// Follows a slot's value to where it goes, or back to where it comes from. Most numbers are in the machine's
// order, so one that is never converted, nor typed or placed as stored, is taken to be.
class Passing {
 public:
  Passing(const Slots& slots, const OrderTests& tests, const Incoming& incoming,
          const Conversions& conversions)
      : slots_(slots), tests_(tests), incoming_(incoming), conversions_(conversions) {}

  std::optional<NativeEnd> native_end(const SlotAccess& access) const;

 private:
  using End = std::optional<NativeEnd>;
  struct Source {
    End end;
    bool may_be_fixed;
  };
  static constexpr Source kFixed{std::nullopt, true};

  Source source_of(const Node& value, int depth) const;
  Source source_among(const Nodes& values, int depth) const;
  Source source_of_variable(const Node& use, int depth) const;
  End destination_of(const Node& value, int depth) const;
  End destination_among(const Nodes& uses, int depth) const;
  End destination_in(const Entity& receiver, const Node& value, int depth) const;

  const Slots& slots_;
  const OrderTests& tests_;
  const Incoming& incoming_;
  const Conversions& conversions_;
  mutable int steps_left_ = 0;
};

}  // namespace ldwhy::port
