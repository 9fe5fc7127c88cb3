#pragma once

#include "findings/fact.hpp"

// Two of a kind in one process.
namespace ldwhy::fact {

FACT(brings_second_host, File user, File copy, File host);
FACT(asks_for_second_host, File user, File copy, File host);
FACT(would_start_on_state_of_host, File copy);
FACT(host_exports_too, File host, File copy, Number count);
FACT(starts_on_state_of_host, File copy, File host);
FACT(takes_from_second_copy, File user, Symbols symbols, File copy);
FACT(keeps_own_state, File copy);
FACT(mixes_qt, File part, File core);
FACT(qt_part_is, File part, Text release, File opened);
FACT(qt_parts_must_match);
FACT(brings_second_qt, File user, File second, File first);
FACT(process_then_crashed, File program);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Install, install_build_for_host, File user, File host, Text installer);
REMEDY(Rebuild, leave_host_off_link, File user, File copy, File host);
REMEDY(Rebuild, build_with_headers_of_host, File user, File copy, File host);
REMEDY(Configure, use_host_linked_to, File host, File copy);
REMEDY(Configure, take_off_variable, File folder, Text variable);
REMEDY(Configure, take_qt_from, File folder);
REMEDY(Configure, use_plugins_of_own_qt, File core);
REMEDY(Configure, load_part_of_own_qt, File own, File part);
REMEDY(Install, complete_qt, File part, File core, Text release);

}  // namespace ldwhy::remedy
