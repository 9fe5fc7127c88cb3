#include "findings/facts/runs.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(fate,
      "{time_limit?was stopped at the time limit of {time_limit} s|{was_interrupted?was "
      "interrupted|{signal?was killed by signal {signal} ({signal_name})|exited with status {status}}}}");
WORDS(crashed, "crashed with {exception}");
WORDS(ended, "{is_python?Python|the command} {fate}{circumstance}");
WORDS(in_constructor, " in a constructor of {file}{is_certain?| or of a library that it needs}");
WORDS(while_importing, " while it imported {module}");
WORDS(with_no_failed_load, ", and no failed load explains that");
WORDS(was_initialising, "The loader had mapped and bound {file:path}, and was running its start-up code.");
WORDS(usual_illegal_instruction, "Code built with AVX or -march=native on a newer machine does that.");
WORDS(import_raised, "import {module} raised {exception}");
WORDS(is_not_from_refusal, "{failure}, and not because a library was refused");
WORDS(module_is_not_installed, "the module {module} is not installed for {python:path}");
WORDS(has_no_extension_file, "Where Python looked, there is no extension file of that name for any release.");
WORDS(was_last_refusal, "Its process loaded nothing after it, and {failure}, in words that do not name it.");
WORDS(went_on,
      "{is_after_death?That ended one of the command's processes, and the command went on|The program went "
      "on without it}.");
WORDS(only_wine_loads_it,
      "This run was under wine, which loads such a file and fails at the call. Windows refuses it.");
WORDS(start_up_failed, "the start-up code of {file}, or of a DLL that it needs, failed");
WORDS(usual_failures_to_start,
      "Every DLL and name was found. Such code fails on a processor without the instructions that it uses, "
      "such as AVX, without its driver, or in a clash with what was loaded before.");
WORDS(was_not_called, "This run made no such call.");
WORDS(taken_as_optional,
      "{libraries:all} {libraries#was|were} looked for, not found, and taken to be optional");
WORDS(ran_with, "{program} ran {value?with {variable}={value}|without {variable}}");
WORDS(has_no_loader_to_watch, "{program:path} is a static program, with no loader to be watched");
WORDS(was_refused,
      "the loader refused {file}{has_other_root?, in a process with another root folder|{was_modelled?, and "
      "the files as they are now do not show why}}");
WORDS(may_have_changed_since,
      "It may have been changed or removed since, or the process may have changed its folder.");
WORDS(only_last_are_explained, "Causes are sought for a process's last {count} refusals.");
WORDS(was_there_for_run, "{place:path} was there only while the command ran, and is judged as it was then.");
WORDS(inherits_library_path,
      "{program} inherits that LD_LIBRARY_PATH{ancestor? from {ancestor}}, and loads without it.");
WORDS(record_is_incomplete,
      "the record is incomplete: {fate?the command {fate}|Python did not report the end of its imports}");
WORDS(ran_unwatched, "{programs} ran unwatched: {obstacle}");

}  // namespace ldwhy::fact

namespace ldwhy::obstacle {

WORDS(not_in_proc, "/proc does not show it");
WORDS(ptrace_refused, "ptrace is refused here ({error})");
WORDS(privileged,
      "{was_seen_late?it was seen too late, and ran without its privileges|tracing would take its setuid or "
      "other privileges away}");
WORDS(unreadable, "{is_memory?its memory is closed to ldwhy|its file cannot be read}");
WORDS(debugged, "it is traced by a debugger of its own");
WORDS(looks_for_debugger, "it would take ldwhy for a debugger");
WORDS(emulator, "it is an emulator");
WORDS(serves_files, "it serves a file system, which ldwhy could not read while it held the server");
WORDS(static_program, "it is a static program");
WORDS(other_namespace, "what it opens with dlmopen is not followed");
WORDS(signal_flood, "it gets signals faster than they can be traced");
WORDS(handles_traps, "it has several threads, and handles SIGTRAP");
WORDS(outlived_command, "it went on running after the command had ended");
WORDS(other_processor, "ldwhy can watch programs only on x86-64 and AArch64");
WORDS(no_debug_registers, "this machine offers no debug registers");
WORDS(unknown_runtime, "its {is_loader?loader is not that of glibc or musl|C library was not recognised}");

}  // namespace ldwhy::obstacle

namespace ldwhy::remedy {

WORDS(raise_timeout, "if it only needs longer, raise --timeout");
WORDS(restore_library_path,
      "have {ancestor?{ancestor}|the command} start other programs with LD_LIBRARY_PATH {saved?set to the "
      "value of {saved}, or unset where that is|as it was before, or unset}");
WORDS(leave_out_of_bundle, "build the bundle without {library}, or with a newer one");
WORDS(put_in_bundle, "build the bundle with {library} where {user} looks for it");
WORDS(replace_in_bundle,
      "build the bundle again with a {file} that suits this machine, or get such a build from its maker");
WORDS(use_debugger, "run it under gdb to see where it stops");
WORDS(use_fault_handler, "import it under python -X faulthandler to see where it stops");
WORDS(import_it_alone, "import it before any other package, to rule out a clash");
WORDS(send_bug_report, "send its maker what this prints");
WORDS(read_traceback, "read the traceback on standard error");
WORDS(install_module, "install or build the package that has it");
WORDS(name_other_python, "name another interpreter with --python");
WORDS(check_where_found,
      "check it {has_other_root?there, with ldwhy check --root|where the process found it}");

}  // namespace ldwhy::remedy
