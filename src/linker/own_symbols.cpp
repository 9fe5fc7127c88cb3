#include "linker/steps.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

constexpr std::string_view kNames =
    " _GLOBAL_OFFSET_TABLE_ _DYNAMIC _PROCEDURE_LINKAGE_TABLE_ _TLS_MODULE_BASE_ __GNU_EH_FRAME_HDR "
    "__ehdr_start"
    " __executable_start __bss_start __bss_start__ __bss_end__ _bss_end__ __end__ _end end _edata edata "
    "_etext"
    " etext __etext __data_start __tdata_start __preinit_array_start __preinit_array_end __init_array_start"
    " __init_array_end __fini_array_start __fini_array_end __rela_iplt_start __rela_iplt_end __rel_iplt_start"
    " __rel_iplt_end __exidx_start __exidx_end __global_pointer$ .TOC. _SDA_BASE_ _gp _gp_disp "
    "__gnu_local_gp ";

// Code that is yet to be generated may have any.
bool may_have_section(const Unit& unit, std::string_view name) {
  if (!unit.object || !unit.object->sections) return unit.object != nullptr;
  const ElfSections& sections = *unit.object->sections;
  return std::ranges::any_of(sections.all(), [&](const Section& one) { return sections.name(one) == name; });
}

}  // namespace

bool is_provided_by_linker(const LinkTrace& trace, std::string_view symbol) {
  if (starts_with_any(symbol, {"__start_", "__stop_"})) {
    const std::string_view name = symbol.substr(symbol.find('_', 2) + 1);
    return std::ranges::any_of(trace.units, [&](const Unit& unit) { return may_have_section(unit, name); });
  }
  // In a program, each call to it is rewritten into a direct access.
  if (symbol == "__tls_get_addr" || symbol == "___tls_get_addr") return !trace.line().is_shared();
  if (symbol == "__dso_handle") return trace.linker().archives != LinkerProfile::Archives::InOrder;
  // PowerPC's routines that save and restore registers.
  if (starts_with_any(symbol, {"_savegpr", "_restgpr", "_savefpr", "_restfpr", "_savevr", "_restvr"}))
    return true;
  return contains(kNames, format(" {} ", symbol));
}

}  // namespace ldwhy::linking
