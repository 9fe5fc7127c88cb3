#pragma once

#include "port/syntax/node.hpp"

// The calls that move bytes without looking at them.
namespace ldwhy::port {

enum class Direction : uint8_t { In, Out };

// Bytes that go to or come from a file, stream or socket.
struct Transfer {
  const Node* call;
  const Node* buffer;
  Direction direction;
  std::string name;
};

struct Copy {
  const Node* call;
  const Node* to;
  const Node* from;
  std::optional<long long> size{};
};

// Whether it is a `void*`, or points to bytes.
bool takes_bytes(const Node& argument);
// `read_le32(bytes)`, `put_be16(bytes, count)`: its number is in the machine's order, and its bytes are not.
bool is_accessor_call(const Node& call);
// Takes a call, or the value that an `iovec` is given.
std::optional<Transfer> as_transfer(const Node& node);
// memcpy and its like, and the calls that append a range of bytes to a string or vector.
std::optional<Copy> as_copy(const Node& node);
// Whether the other end is this machine's kernel or this very program: a pipe, an eventfd, a temporary file.
bool stays_on_machine(const Transfer& transfer);

}  // namespace ldwhy::port
