#pragma once

#include "findings/fact.hpp"

// What a watched run shows.
namespace ldwhy::fact {

FACT(fate, Text time_limit, bool was_interrupted, Number status, Number signal, Text signal_name);
FACT(crashed, Text exception);
FACT(ended, bool is_python, Fact fate, Fact circumstance);
FACT(in_constructor, File file, bool is_certain);
FACT(while_importing, Text module);
FACT(with_no_failed_load);
FACT(was_initialising, File file);
FACT(usual_illegal_instruction);
FACT(import_raised, Text module, Text exception);
FACT(is_not_from_refusal, Fact failure);
FACT(module_is_not_installed, Text module, File python);
FACT(has_no_extension_file);
FACT(was_last_refusal, Fact failure);
FACT(went_on, bool is_after_death);
FACT(was_not_called);
FACT(only_wine_loads_it);
FACT(start_up_failed, File file);
FACT(usual_failures_to_start);
FACT(taken_as_optional, Strings libraries);
FACT(ran_with, File program, Text variable, Text value);
FACT(has_no_loader_to_watch, File program);
FACT(was_refused, File file, bool has_other_root, bool was_modelled);
FACT(may_have_changed_since);
FACT(only_last_are_explained, Number count);
FACT(was_there_for_run, File place);
FACT(inherits_library_path, File program, File ancestor);
FACT(record_is_incomplete, Fact fate);
FACT(ran_unwatched, Strings programs, Fact obstacle);

}  // namespace ldwhy::fact

// Why a process is not watched.
namespace ldwhy::obstacle {

FACT(not_in_proc);
FACT(ptrace_refused, Text error);
FACT(privileged, bool was_seen_late);
FACT(unreadable, bool is_memory);
FACT(debugged);
FACT(looks_for_debugger);
FACT(emulator);
FACT(serves_files);
FACT(static_program);
FACT(other_namespace);
FACT(signal_flood);
FACT(handles_traps);
FACT(outlived_command);
FACT(other_processor);
FACT(no_debug_registers);
FACT(unknown_runtime, bool is_loader);

}  // namespace ldwhy::obstacle

namespace ldwhy::remedy {

REMEDY(Configure, raise_timeout);
REMEDY(EditSource, restore_library_path, File ancestor, Text saved);
REMEDY(Rebuild, leave_out_of_bundle, File library);
REMEDY(Rebuild, put_in_bundle, Text library, File user);
REMEDY(Rebuild, replace_in_bundle, File file);
REMEDY(Investigate, use_debugger);
REMEDY(Investigate, use_fault_handler);
REMEDY(Investigate, import_it_alone);
REMEDY(Investigate, send_bug_report);
REMEDY(Investigate, read_traceback);
REMEDY(Install, install_module);
REMEDY(Configure, name_other_python);
REMEDY(Investigate, check_where_found, bool has_other_root);

}  // namespace ldwhy::remedy
