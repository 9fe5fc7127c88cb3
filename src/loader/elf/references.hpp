#pragma once

#include "formats/elf/architecture.hpp"
#include "formats/elf/dynamic.hpp"

namespace ldwhy {

// The relocations of one kind against one symbol. Symbol 0 stands for the object's own TLS block.
struct Reference {
  uint32_t symbol = 0;
  uint32_t hash = 0;
  RelocationKind kind = RelocationKind::Address;
  bool in_plt_table = false;
  bool uses_got = false;
  bool weak = false;
};

struct References {
  std::vector<Reference> list;  // In the order of their first relocation.
  std::optional<uint32_t> unknown_type;
  std::optional<uint32_t> resolver_type;
  // In the PLT's table, where glibc refuses it if binding lazily.
  std::optional<uint32_t> type_that_cannot_wait;
};

enum class ReferenceFilter : uint8_t {
  All,
  // Leaves out what the object certainly answers itself, which is most of what a C++ library refers to.
  ThatCanFail,
};

References collect_references(const DynamicInfo& dynamic, const Architecture& architecture,
                              ReferenceFilter filter);

}  // namespace ldwhy
