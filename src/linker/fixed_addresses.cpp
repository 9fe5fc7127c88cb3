#include "linker/steps.hpp"

namespace ldwhy::linking {
namespace {

using Family = LinkerProfile::Family;

enum class Use : uint8_t {
  Narrow,     // An absolute address that no dynamic relocation can fill in.
  Pointer,    // One that the loader can fill in, if it may write there.
  Distance,   // From the code to the symbol, which must therefore be in the same file.
  Call,       // The same, but the loader can fill it in.
  LocalExec,  // An offset in the program's own thread-local block.
};

struct Rule {
  uint16_t machine;
  uint32_t type;
  std::string_view name;
  Use use;
};

// clang-format off
#define RULE(machine, type, use) Rule{machine, type, #type, Use::use}
constexpr std::array kRules{
    RULE(EM_X86_64, R_X86_64_32, Narrow),
    RULE(EM_X86_64, R_X86_64_32S, Narrow),
    RULE(EM_X86_64, R_X86_64_64, Pointer),
    RULE(EM_X86_64, R_X86_64_PC32, Distance),
    RULE(EM_X86_64, R_X86_64_TPOFF32, LocalExec),
    RULE(EM_386, R_386_32, Pointer),
    RULE(EM_386, R_386_PC32, Call),
    RULE(EM_AARCH64, R_AARCH64_ABS64, Pointer),
    RULE(EM_AARCH64, R_AARCH64_MOVW_UABS_G0_NC, Narrow),
    RULE(EM_AARCH64, R_AARCH64_MOVW_UABS_G3, Narrow),
    RULE(EM_AARCH64, R_AARCH64_ADR_PREL_PG_HI21, Distance),
    RULE(EM_AARCH64, R_AARCH64_ADR_PREL_LO21, Distance),
    RULE(EM_ARM, R_ARM_ABS32, Pointer),
    RULE(EM_ARM, R_ARM_MOVW_ABS_NC, Narrow),
    RULE(EM_ARM, R_ARM_THM_MOVW_ABS_NC, Narrow),
    RULE(EM_ARM, R_ARM_TLS_LE32, LocalExec),
    RULE(EM_RISCV, R_RISCV_64, Pointer),
    RULE(EM_RISCV, R_RISCV_HI20, Narrow),
    RULE(EM_RISCV, R_RISCV_TPREL_HI20, LocalExec),
    RULE(EM_S390, R_390_64, Pointer),
    RULE(EM_S390, R_390_PC32DBL, Call),
    RULE(EM_PPC64, R_PPC64_ADDR64, Pointer),
};
#undef RULE
// clang-format on

// A program gets a copy of a library's variable, but GNU ld gives a position-independent one no stand-in for
// a function.
bool is_out_of_reach(const LinkTrace& trace, const SymbolState* symbol) {
  if (!symbol || !trace.is_preemptible(*symbol)) return false;
  if (trace.line().is_shared()) return symbol->is_defined() || !is_provided_by_linker(trace, symbol->name);
  return trace.linker().family == Family::Bfd && trace.machine->machine == EM_X86_64 && symbol->definer &&
         symbol->definition->is_function();
}

}  // namespace

std::optional<FixedAddress> find_fixed_address(const LinkTrace& trace, const Unit& unit,
                                               const Section& section, const Relocation& relocation) {
  const ObjectFile& object = *unit.object;
  const auto* rule = std::ranges::find_if(kRules, [&](const Rule& known) {
    return known.type == relocation.type && known.machine == object.header->machine;
  });
  if (rule == kRules.end() || relocation.symbol == 0) return std::nullopt;
  const bool is_writable = section.flags & SHF_WRITE;
  const SymbolState* symbol = relocation.symbol < object.first_global
                                  ? nullptr
                                  : unit.states[relocation.symbol - object.first_global];
  const auto is_constant = [&] {
    if (!symbol) return object.section_of(relocation.symbol) == LinkSymbol::kAbsolute;
    return symbol->is_given || (symbol->definer && symbol->definition->section == LinkSymbol::kAbsolute);
  };
  // On x32 this is the size of a pointer.
  const Use use = rule->name == "R_X86_64_32" && !object.header->wide ? Use::Pointer : rule->use;
  bool is_fixed = false;
  switch (use) {
    case Use::Narrow: is_fixed = !is_constant(); break;
    case Use::Pointer: is_fixed = !is_writable && !is_constant(); break;
    case Use::Distance:
    case Use::Call: is_fixed = !is_writable && is_out_of_reach(trace, symbol); break;
    case Use::LocalExec: is_fixed = trace.line().is_shared(); break;
  }
  if (!is_fixed) return std::nullopt;
  const bool is_text_relocation = use == Use::Pointer || use == Use::Call;
  const bool allows_text =
      trace.line().allows_text_relocations.value_or(trace.linker().allows_text_relocations);
  return FixedAddress{&unit, rule->name, object.name_of(relocation.symbol), is_text_relocation,
                      !is_text_relocation || !allows_text};
}

}  // namespace ldwhy::linking
