#pragma once

#include "findings/fact.hpp"

// What only a link, or a package's flags, can have wrong.
namespace ldwhy::fact {

FACT(unit, File member, File file);
FACT(used_by, Number count, Facts users, Fact puller, Symbols symbol);
FACT(is_behind_input, File input, File library);
FACT(is_taken_for, File file, Text word);
FACT(linker_cannot_find, Text word, Text error);
FACT(is_in_no_folder, Number count);
FACT(is_named_by, File script);
FACT(lacks_start_files, Strings files);
FACT(dependencies_are_checked);
FACT(linker_cannot_read, Fact file, Text damage);
FACT(has_no_index, File archive, Text linker);
FACT(is_shared_in_static_link, File file);
FACT(declares_hidden, File user, Symbols symbols, File library);
FACT(hidden_must_be_inside, File library);
FACT(hides_from_library, File user, Symbols symbols, Fact definer);
FACT(comes_before, Text library, File user);
FACT(need_each_other, File library, File user);
FACT(is_read_once, Text linker, bool is_archive);
FACT(is_still_in_effect, Text option);
FACT(is_taken_whole, File archive);
FACT(must_be_archive, Text word);
FACT(both_define, Fact one, Fact other, Symbols symbols);
FACT(member_is_linked, Fact member, Symbols wanted);
FACT(is_linked_twice, File file);
FACT(is_not_pic, Strings files, Number output);
FACT(has_relocation, Fact unit, Text type, Symbols symbol);
FACT(members_are_not_pic, File archive, Strings members);
FACT(has_text_relocations, Text linker);
FACT(leaves_open, File output, Symbols symbols, Fact host);
FACT(host_program, File program);
FACT(host_by_name, Text name);
FACT(python_as_host);
FACT(sanitizer_as_host);
FACT(host_of_allowed_names);
FACT(has_members_of, File holder, File archive);
FACT(lto_is_unread, Facts units, bool has_symbols);
FACT(lto_is_uncertain, bool has_symbols);
FACT(lto_leaves_undefined, File output, Symbols symbols);
FACT(holds_foreign_lto, Fact unit, bool is_gccs, Text linker);
FACT(has_editor_marks, File file, bool is_misread);
FACT(marks_may_be_misread);
FACT(linker_refuses, Text linker, File output, Text complaint);
FACT(says_more, Number count);
FACT(linker_accepts, Text linker);
FACT(by_inputs_alone, Fact fault);
FACT(is_what_is_left);
FACT(once_that_is_cured, Fact fault, Fact advice);
FACT(more_steps_follow, Number count);
FACT(link_runs_in, File folder);
FACT(links_are_left_out, Number count, Strings outputs);
FACT(requires_absent, File pc_file, Text package);
FACT(requires_other_version, File pc_file, Text requirement, File other, Text version);
FACT(lists_absent, File pc_file, Text word, File runtime);
FACT(has_no_archive, Text package);
FACT(is_incomplete, File pc_file, File user, Strings flags);
FACT(flags_do_not_link, File pc_file, Fact fault);
FACT(flags_are_corrected);
FACT(nothing_is_open_without);
FACT(archive_is_not_pic, File archive, bool is_replaced);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Rebuild, add_words, Strings words);
REMEDY(Rebuild, write_instead, Strings words, Text old);
REMEDY(Rebuild, relink_itself, File library, Strings words);
REMEDY(Rebuild, use_flags);
REMEDY(Rebuild, give_run_path, File library);
REMEDY(Rebuild, allow_absent_dependency);
REMEDY(Install, install_start_files);
REMEDY(Install, install_or_correct, File file);
REMEDY(EditBinary, add_index);
REMEDY(Rebuild, link_archive_instead);
REMEDY(EditSource, include_outside_pragma, File user);
REMEDY(Rebuild, link_static_form, File library);
REMEDY(EditSource, give_default_visibility, Fact definer);
REMEDY(Rebuild, link_to_definer, File user);
REMEDY(Rebuild, move_after, Text library, File user, bool can_move);
REMEDY(Rebuild, group, Text library, File user);
REMEDY(Rebuild, group_in_cmake);
REMEDY(Rebuild, end_option, Text word, Text option);
REMEDY(Rebuild, name_once);
REMEDY(EditSource, keep_one_definition);
REMEDY(EditSource, declare_extern);
REMEDY(Rebuild, recompile_as_pic, Strings files, bool for_library);
REMEDY(Rebuild, link_without_pie);
REMEDY(Rebuild, change_entry, Text relative);
REMEDY(Rebuild, compile_without_lto, bool may_be_fat);
REMEDY(Rebuild, link_with_lto, bool is_gccs);
REMEDY(Investigate, link_without_lto_to_see);
REMEDY(EditSource, save_without_marks);
REMEDY(Rebuild, drop_option);
REMEDY(EditSource, mend_versions);
REMEDY(Rebuild, compile_user_as_pic);
REMEDY(Rebuild, allow_warnings);
REMEDY(Rebuild, allow_undefined);
REMEDY(Investigate, build_what_can_be);
REMEDY(Install, install_pc_file, bool is_other_version);
REMEDY(Install, install_listed, bool may_be_elsewhere);
REMEDY(Install, install_archive);
REMEDY(EditSource, add_to_private_libs, Strings flags, File pc_file);
REMEDY(Rebuild, pass_pic);

}  // namespace ldwhy::remedy
