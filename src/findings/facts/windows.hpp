#pragma once

#include "findings/fact.hpp"

// What only a Windows process can have wrong with it.
namespace ldwhy::fact {

FACT(judged_in_bare_windows_program);
FACT(judged_on_new_windows);
FACT(judged_as_plugin_of, File program, Text library);
FACT(is_delayed, Text library);
FACT(is_forwarded_to, File forwarder, Text library);
FACT(path_is_not_used, File opened);
FACT(folder_is_not_used, Facts rules);
FACT(only_opened_folder_counts, File user, File opened);
FACT(is_of_product, Text library, Text product, Number kind);
FACT(is_unknown_contract, Text name);
FACT(is_part_of_windows, Text library);
FACT(is_part_of_python, Text library);
FACT(needs_assembly, File user);
FACT(is_for_other_windows, File file, Text platform, Text machine);
FACT(windows_does_not_run, File file, Text machine);
FACT(holds_no_windows_code, File file, bool is_text);
FACT(sections_reach, Number extent);
FACT(is_taken_as_loaded, File winner, File requester);
FACT(comes_later, File copy);
FACT(lacks_exports, File library, Symbols symbols);
FACT(has_file_version, File file, Text version);
FACT(would_break_other_user, File copy, File user);
FACT(runtime_is_older, File user, Text needed, File runtime, Text present);
FACT(older_runtime_harms, bool crashes);
FACT(needs_python_dll, File user, Text library, Text version);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Install, install_product, Text product, Text address);
REMEDY(Install, install_dll_package, Text library, bool is_found);
REMEDY(Install, obtain_dll, Text library, File user, bool is_delayed);
REMEDY(Install, install_and_add_folder, Text library);
REMEDY(Install, repair_python, Text library);
REMEDY(Install, update_product, Text product, Text address);
REMEDY(Install, install_for_windows, File file, Text machine);
REMEDY(ChangeSystem, use_newer_windows);
REMEDY(ChangeSystem, repair_windows);
REMEDY(Rebuild, build_for_release, File user);
REMEDY(Rebuild, link_mingw_statically, File user);
REMEDY(Rebuild, rename_private_copy, Text library);
REMEDY(Rebuild, build_for_older_runtime, File user);
REMEDY(Configure, copy_mingw_runtime, Text library, File user);
REMEDY(Configure, add_dll_directory, Text literal, bool is_python);
REMEDY(Configure, put_on_path, File folder);
REMEDY(Configure, copy_beside, Strings libraries, File user);
REMEDY(Configure, replace_copy, File winner);
REMEDY(Configure, set_copy_aside, File old, File next, Text product);
REMEDY(Configure, allow_reading);

}  // namespace ldwhy::remedy
