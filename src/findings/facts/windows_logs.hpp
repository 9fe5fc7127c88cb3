#pragma once

#include "findings/fact.hpp"

// What a pasted message of Windows shows by itself.
namespace ldwhy::fact {

FACT(some_dll_is_absent, Text subject, bool is_there);
FACT(dll_is_not_in_folder, Text library, File folder);
FACT(usual_absent_dll, bool is_of_cuda, bool ignores_path);
FACT(usually_lacks, Text subject, Text library, Text product);
FACT(some_dll_lacks_export, Text subject, bool is_ordinal);
FACT(usual_lack_of_export);
FACT(entry_point_is_absent, Symbols symbol);
FACT(dialog_names_importer, File user);
FACT(some_file_is_foreign, Text subject);
FACT(usual_bad_format);
FACT(some_dll_failed_to_start, Text subject);
FACT(usual_failed_start);
FACT(some_assembly_is_absent, Text subject);
FACT(usual_absent_assembly);
FACT(commit_limit_is_reached, Text subject);
FACT(usual_commit_limit);
FACT(access_is_denied, Text subject);
FACT(policy_blocks, Text subject);
FACT(usual_policy);
FACT(windows_refused, Text subject, Number error);
FACT(extension_is_for_python, Text library, Text version);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Install, install_later_release);
REMEDY(Install, restore_dll, Text library);
REMEDY(Install, install_matching_dlls);
REMEDY(Install, install_for_one_machine);
REMEDY(Configure, import_it_first);
REMEDY(Configure, use_fewer_processes);
REMEDY(Configure, reach_dll_folder, File folder);
REMEDY(ChangeSystem, enlarge_paging_file);
REMEDY(ChangeSystem, ask_for_exception);

}  // namespace ldwhy::remedy
