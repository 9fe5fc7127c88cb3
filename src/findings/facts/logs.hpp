#pragma once

#include "findings/fact.hpp"

// What a pasted message shows by itself.
namespace ldwhy::fact {

FACT(judged_as_opened_by, File program);
FACT(judged_after, File library);
FACT(has_other_findings, File file, Number count);
FACT(is_here_too, File file, Fact fault);
FACT(may_be, Text name, Text other);
FACT(line_break_hides, Facts doubts);
FACT(name_is_cut_short, Text start);
FACT(symbol_is, Symbols symbol);
FACT(name_shows_abi, File user, Number abi);
FACT(has_version_here, File library);
FACT(may_be_other_release, File library);
FACT(command_has, Text flag);
FACT(was_met_as_dependency);
FACT(assumes_fixed_address, Text relocation);
FACT(file_is_for, Text what, bool is_machine);
FACT(interpreter_is_absent, File program);
FACT(usual_absent_interpreter);
FACT(first_line_names, File script, Text program, bool has_crlf);
FACT(exists_only_elsewhere, Text what, bool is_x86);
FACT(assumes_char_sign, bool is_signed);
FACT(fits_char_only_there, Text value, bool is_negative);
FACT(is_serialized_as_bytes, Text type);
FACT(assumes_same_integers);
FACT(call_mixes_integers, Text call);
FACT(nothing_fits_call, Text call);
FACT(lacks_static_tls, File library);
FACT(usual_lack_of_tls);
FACT(uses_absent_instruction);
FACT(variable_has_other_size, Symbols symbol, File program);
FACT(is_for_newer_macos);
FACT(is_older_than_needed, File library);
FACT(has_no_run_path_for_it);
FACT(moved_into_c_library);
FACT(has_bad_signature);
FACT(repeats_run_path);
FACT(usual_lack_of_init);
FACT(module_is_absent, Text module);
FACT(usual_absent_module);
FACT(is_for_other_numpy);
FACT(usual_numpy_skew);
FACT(allocator_has_small_pages);
FACT(has_two_openmp, File one, File other);
FACT(variable_only_hides);
FACT(touched_beyond_end);
FACT(usual_bus_error);
FACT(crashed_somewhere);
FACT(usual_crash);
FACT(refused_for_unknown_reason, File library);
FACT(generated_code_needs, Text host, Text specifier);
FACT(extension_did_not_load, Text package);
FACT(usual_swallowed_failure);
FACT(is_for_other_cuda, Text package);
FACT(package_lacks_file, Text name);
FACT(qt_plugin_did_not_load, Text plugin);
FACT(usual_qt_plugin_failure);
FACT(has_two_qts);
FACT(native_method_is_absent, Text method);
FACT(usual_absent_native_method);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Investigate, make_sure, bool of_build);
REMEDY(Investigate, find_all_places);
REMEDY(Investigate, see_all);
REMEDY(EditSource, correct_first_line, Text program);
REMEDY(EditSource, convert_line_ends);
REMEDY(EditSource, guard_by_target, Text what, bool is_option);
REMEDY(EditSource, state_char_sign, bool is_signed);
REMEDY(EditSource, serialize_by_field);
REMEDY(EditSource, name_integer_type);
REMEDY(Investigate, compare_candidates);
REMEDY(Configure, load_first, File library);
REMEDY(Install, lower_deployment_target);
REMEDY(EditBinary, add_macos_run_path);
REMEDY(EditBinary, sign_again);
REMEDY(EditBinary, delete_repeated_run_path);
REMEDY(Install, reinstall_with_interpreter);
REMEDY(Install, upgrade_extension);
REMEDY(Install, pin_numpy);
REMEDY(Rebuild, configure_page_size);
REMEDY(Install, use_one_channel);
REMEDY(Install, reinstall_loaded);
REMEDY(Configure, raise_shared_memory);
REMEDY(Configure, raise_file_limit);
REMEDY(Install, install_for_generated_code, Text host);
REMEDY(Install, install_together, Text package);
REMEDY(Investigate, debug_qt_plugins);
REMEDY(Configure, keep_one_qt);

}  // namespace ldwhy::remedy
