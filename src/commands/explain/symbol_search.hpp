#pragma once

#include "commands/explain/this_machine.hpp"

namespace ldwhy {

// The nearest thing to a pasted symbol that a library on this machine exports.
struct SymbolMatch {
  enum class Kind : uint8_t { None, OtherSignature, OtherLinkage, OtherAbi, Start, Exact };

  Kind kind = Kind::None;
  const NearbyLibrary* library = nullptr;
  std::string_view offered{};
  std::string_view version{};
};

// `symbol` may be mangled, cut short, or demangled as a linker prints it.
SymbolMatch search_symbol(const std::string& symbol, const ThisMachine& here);

// Which standard library a name, mangled or not, shows that its user was compiled for.
enum class StringAbi : uint8_t { Unknown, Old, New, Libcxx };
StringAbi string_abi_of(std::string_view symbol);

}  // namespace ldwhy
