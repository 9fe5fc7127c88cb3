#include "linker/own_symbols.hpp"

#include <array>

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

// PowerPC's routines that save and restore registers.
constexpr std::array kPrefixes{"_savegpr", "_restgpr", "_savefpr", "_restfpr", "_savevr", "_restvr"};

bool has_section(const LinkTrace& trace, std::string_view name) {
  return std::ranges::any_of(trace.units, [&](const Unit& unit) {
    return unit.object && unit.object->sections &&
           std::ranges::any_of(unit.object->sections->all(), [&](const Section& section) {
             return unit.object->sections->name(section) == name;
           });
  });
}

}  // namespace

bool is_provided_by_linker(const LinkTrace& trace, std::string_view symbol) {
  for (const std::string_view bound : {"__start_", "__stop_"}) {
    if (!symbol.starts_with(bound)) continue;
    return has_section(trace, symbol.substr(bound.size())) ||
           std::ranges::any_of(trace.units,
                               [](const Unit& unit) { return unit.object && !unit.object->sections; });
  }
  // In a program, each call to it is rewritten into a direct access.
  if (symbol == "__tls_get_addr" || symbol == "___tls_get_addr") return !trace.line().is_shared();
  if (symbol == "__dso_handle") return trace.linker().archives != LinkerProfile::Archives::InOrder;
  return contains(kNames, format(" {} ", symbol)) ||
         std::ranges::any_of(kPrefixes, [&](const char* prefix) { return symbol.starts_with(prefix); });
}

}  // namespace ldwhy::linking
