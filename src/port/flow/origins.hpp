#pragma once

#include <set>

#include "port/flow/calls.hpp"
#include "port/syntax/program.hpp"

// Follows a `void*` or a byte pointer back to what it points into.
namespace ldwhy::port {

enum class Reach : uint8_t {
  Function,  // Through local variables.
  Callers,   // And parameters.
  Unit,      // And fields, globals and returned values.
};

struct Origins {
  Nodes objects;                       // Pointers to something other than bytes.
  Nodes others;                        // Literals, and calls such as malloc and mmap.
  std::vector<const Entity*> holders;  // Every pointer, array and container on the way.
  bool is_from_outside = false;        // One of them is given its value, or its bytes, in another file.
};

Origins origins_of(const Node& pointer, Reach reach);

// Whether it points to, or is an array of, something other than `void` and bytes.
bool points_to_object(const Node& node);

// The width of the one number that a `void*` parameter is taken to point to, whoever calls. Else 0.
long long width_taken_from(const Entity& parameter);

// Which byte buffers hold bytes that have a meaning outside the program's memory.
class Buffers {
 public:
  explicit Buffers(const Program& program);

  const std::vector<Transfer>& transfers() const { return transfers_; }
  const std::vector<Copy>& copies() const { return copies_; }

  // Read from a file or socket, or mapped.
  bool is_received(const Origins& origins) const;
  // That, spelled out in the source, or put together byte by byte.
  bool holds_foreign_bytes(const Origins& origins) const;
  // Written to a file or socket.
  bool is_sent(const Origins& origins) const;
  bool has_channel(const Origins& origins) const { return is_received(origins) || is_sent(origins); }
  // Read byte by byte.
  bool is_taken_apart(const Origins& origins) const;
  // That, or sent.
  bool is_seen_as_bytes(const Origins& origins) const;
  // Whether its function also takes words from these bytes, or puts words there, in a fixed order.
  bool has_format(const Node& bytes) const;
  // Whether words also travel against `direction`: such a buffer is storage, and not a format.
  bool is_scratch(const Origins& origins, Direction direction) const;

 private:
  void add_word_access(const Node& cast);
  void add_format(const Node& node);

  std::vector<Transfer> transfers_;
  std::vector<Copy> copies_;
  std::set<const Entity*> received_;
  std::set<const Entity*> sent_;
  std::set<const Entity*> formats_;
  // The buffers that whole words are put into, and taken from.
  std::set<const Entity*> given_words_;
  std::set<const Entity*> giving_words_;
};

}  // namespace ldwhy::port
