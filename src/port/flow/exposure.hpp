#pragma once

#include "port/flow/origins.hpp"
#include "port/ledger.hpp"

// Whether the bytes of a buffer can be seen from outside the process, where their order would matter.
namespace ldwhy::port {

struct Exposure {
  std::vector<Proviso> provisos{};
  bool is_suspected = false;
  const Entity* source = nullptr;  // The buffer or helper, all of whose words are one fault.
};

// Bytes that a caller in another file supplies, or gets back.
bool crosses_interface(const Origins& origins);
// That, or they are returned to one.
bool reaches_caller(const Origins& origins);
// Memory that is handed over as `char*` is often raw storage. A constant buffer is not, nor one of uint8_t or
// one that is named as a message.
bool is_cast_of_data(const Node& cast);

// `*(uint32_t*)(bytes + 4)`: a word at a fixed place of a buffer that is no storage, or among words of a
// fixed order.
bool is_word_of_format(const Buffers& buffers, const Node& cast);

// Nothing if the bytes are the program's own. `is_data` says that they are a format if another file supplies
// them.
std::optional<Exposure> exposure_of(const Buffers& buffers, const Node& bytes, bool is_data);
// The same for the bytes under a cast, whose surroundings tell more.
std::optional<Exposure> exposure_under(const Buffers& buffers, const Node& cast);

}  // namespace ldwhy::port
