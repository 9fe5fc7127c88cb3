#pragma once

#include "findings/fact.hpp"

// What Python's imports do to the search for DLLs.
namespace ldwhy::fact {

FACT(redistributable_is_trusted);
FACT(comes_with_interpreter, Text library);
FACT(venv_has_no_home, File launcher);
FACT(folder_is_added, File folder, File source);
FACT(is_opened_first, Text library, File source);
FACT(is_opened_with, File source, Number search);
FACT(adds_unknown_folder, File source);
FACT(is_there_for_plugin, Strings libraries);
FACT(judged_as_activated, Strings libraries);
FACT(conflicts_with_python, File module, Text library, Text version);
FACT(refuses_other_dll);
FACT(wheel_relies_on, Text product);
FACT(runs_only_on_request);
FACT(import_order_spoils_runtime, Text first, Text second, Text library);
FACT(imports_in_that_order, Text package, Text first, Text second);
FACT(brings_old_runtime, Text first, File copy, Text version, File victim, Text toolset);
FACT(links_other_python, File module, Text library, Text tag);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(EditBinary, bundle_dlls);
REMEDY(Rebuild, build_for_windows_tag, Text tag);

}  // namespace ldwhy::remedy
