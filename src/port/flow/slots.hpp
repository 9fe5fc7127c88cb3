#pragma once

#include <set>

#include "port/flow/conversions.hpp"
#include "port/flow/outgoing.hpp"

// Which fields, variables and buffers hold a fixed byte order, by how a unit converts them.
namespace ldwhy::port {

// A read or a write. An item of an initialiser list is a write that is its own value.
struct SlotAccess {
  const Node* node;
  const Node* written = nullptr;
};

// A field, a variable or its elements, or the words that are cast out of one buffer or by one macro.
struct Slot {
  const Entity* entity = nullptr;  // Null for such words.
  CXType type{};
  std::vector<SlotAccess> accesses{};
  Nodes converted{};                      // Those that take or give a conversion.
  std::vector<SlotAccess> unconverted{};  // Those that count as a number.
  std::vector<SlotAccess> undecided{};    // Those that only pass a value on.
  Nodes reversals{};                      // Those that convert it in place.
  bool is_little_endian = false;
  // A conversion's name, or the use of its result, says which side has the fixed order.
  bool is_directed = false;
  bool is_native = false;     // At least some of the time.
  bool may_be_fixed = false;  // The same, of the fixed order.

  bool is_field() const { return entity && entity->is_field(); }
};

// The slots of one struct.
struct SlotGroup {
  CXType type{};
  std::string key{};  // The same in every file.
  std::vector<const Slot*> fields{};
  size_t stored = 0;  // Its fields that are, in either order.
  size_t little_endian = 0;
  bool has_native = false;
  bool may_be_fixed = false;
  bool may_be_format = false;
  Nodes reversals{};  // One for each field that is converted in place.
  const Node* example = nullptr;
  std::set<const SlotGroup*> outer{};  // The structs that it is a field of.
};

class Slots {
 public:
  Slots(const Program& program, const OrderTests& tests, const Incoming& incoming, const Outgoing& outgoing,
        const Conversions& conversions);

  const std::deque<Slot>& all() const { return slots_; }
  const std::map<std::string, SlotGroup>& groups() const { return groups_; }
  const SlotGroup& group_of(const Slot& field) const { return *group_of_.at(&field); }
  // Whether it is converted at most uses, and is the side of those conversions that has the fixed order.
  bool is_stored(const Slot& slot) const;
  // Whether anything in the unit suggests that it ever has one.
  bool may_be_fixed(const Entity& entity) const;

 private:
  void collect(const Node& node);
  void collect_cast_word(const Node& word, const Node& cast);
  Slot& slot_of(const Entity& entity, CXType type);
  void sort_read(Slot& slot, const Node& access) const;
  void sort_write(Slot& slot, const SlotAccess& write) const;
  void sort_accesses(Slot& slot) const;
  bool is_in_swap_macro(const Node& access) const;
  void add_to_group(const Slot& slot);

  const Program& program_;
  const OrderTests& tests_;
  const Incoming& incoming_;
  const Outgoing& outgoing_;
  const Conversions& conversions_;
  std::deque<Slot> slots_;
  std::map<const Entity*, Slot*> by_entity_;
  std::map<std::pair<const void*, unsigned>, Slot*> by_macro_or_buffer_;
  std::map<std::string, SlotGroup> groups_;
  std::map<const Slot*, const SlotGroup*> group_of_;
  // For a field that is a struct, the keys of that struct and of the one around it.
  std::map<const Entity*, std::pair<std::string, std::string>> containers_;
  std::set<std::string> overlays_;  // The structs that are laid over bytes.
};

}  // namespace ldwhy::port
