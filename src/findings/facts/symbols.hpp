#pragma once

#include "findings/fact.hpp"

// Why symbols or their versions are lacking.
namespace ldwhy::fact {

FACT(other_side, File library, bool is_itself);
FACT(holder_of, Text scope);
FACT(defines, File file, Symbols symbols, bool are_all, bool is_here);
FACT(dies_at_call);
FACT(not_linked_to, File user, Strings libraries, bool in_link);
FACT(not_linked_to_absent, File user, Strings libraries);
FACT(may_be_of, File user, Symbols symbols, Text library);
FACT(may_be_coincidence, Fact doubt);
FACT(defines_too, File other, Symbols symbols);
FACT(generic_names, Symbols symbols);
FACT(prefix_is_of, File library);
FACT(lacks_declared_library, File archive);
FACT(is_out_of_sight, File library, File opener, bool is_late, File user);
FACT(would_be_dropped, File front);
FACT(import_loads_locally, Text package);
FACT(used_by_members, Number count, bool are_some, Strings members, File archive, bool is_proven, File user,
     Facts signs);
FACT(sign_of_embedding, Number kind, Number count);
FACT(lists_under, File file, Number line, Text item, Text field);
FACT(must_be_added, Facts route);
FACT(omits_library, File pc_file, Text library);
FACT(compiler_adds, Symbols symbol);
FACT(defines_under_other_name, File library, Symbols symbols);
FACT(string_abis_differ, File user, Fact library);
FACT(string_abis, File user, Fact library, bool theirs_is_new);
FACT(standard_libraries_differ, File user, Fact library, bool has_libcxx);
FACT(standards_differ, File user, Fact library);
FACT(linkages_differ, File user, Symbols symbols, Fact library, bool wants_cxx);
FACT(underscores_differ, File user, Fact library);
FACT(defines_instead, File library, Text offered, File user, Text wanted);
FACT(lacks_rtti, File user, Symbols symbols, File library);
FACT(has_only_vtable, File library);
FACT(does_not_export, File library, Symbols symbols);
FACT(has_hidden, File library, Symbols symbols, bool is_static);
FACT(built_against_other, File user, File library, bool is_newer);
FACT(built_against_other_holder, File user, Fact library);
FACT(may_be_hidden);
FACT(declares_differently, File library, Symbols symbols);
FACT(no_longer_offers, File library, Symbols symbols);
FACT(has_under_version, File library, Symbols symbol, Text offered, Text wanted);
FACT(uses_retired, File user, Symbols symbols, File library);
FACT(keeps_for_version, File library, Symbols symbol, Text version);
FACT(is_really, File library, Text soname);
FACT(owns_scope, File library, Number count, Text scope, Symbols symbols);
FACT(is_linked_to_idle, File user, File library);
FACT(supplies_the_rest, File host, Number count);
FACT(needs_version, File user, Text version, File library, bool has_versions, Text newest);
FACT(is_now_protected, File user, Symbols symbol, File library);
FACT(needs_newer, File user, Text library, Text version);
FACT(goes_up_to, File library, Text newest);
FACT(came_with, Text version, Text release, Text systems);
FACT(is_asked_for_by, Text version, Strings symbols);
FACT(version, Text name, Text release);
FACT(needs_at_least, File user, Facts versions);
FACT(object_left_out, File object, Symbols symbols);
FACT(objects_left_out, Number count, Symbols symbols);
FACT(never_defines, File user, Symbols symbols);
FACT(is_own_name, File user, Text scope);
FACT(lacks_main);
FACT(uses_undefined, File user, Symbols symbols);
FACT(nothing_defines, Symbols symbols);
FACT(nothing_is_near, Symbols symbols);
FACT(line_does_not_tell);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Rebuild, put_after, Text flags, Strings inputs, File user);
REMEDY(Rebuild, use_cxx_driver);
REMEDY(Rebuild, build_without, Text archive, Text library);
REMEDY(Rebuild, build_in, File user, File library);
REMEDY(Rebuild, install_and_link, Strings libraries, Strings flags, File archive);
REMEDY(Rebuild, link_runtime, Text option, bool is_for_program);
REMEDY(Investigate, find_declaration, Symbols symbol);
REMEDY(Rebuild, link_if_header_of, Text library, File user, Text flag);
REMEDY(Investigate, find_archive);
REMEDY(Rebuild, rebuild_with, File user, Text option);
REMEDY(Rebuild, rebuild_for_string_abi, File user, bool new_abi, bool is_sure);
REMEDY(Install, use_string_abi, Fact library, bool new_abi);
REMEDY(Rebuild, rebuild_for_standard, File user, Fact library);
REMEDY(EditSource, declare_as_c, File user, File unlinked);
REMEDY(EditSource, define_as_c, Fact library, File unlinked);
REMEDY(EditSource, call_as, Text name, File user);
REMEDY(Rebuild, compile_without_rtti, File user, bool is_sure);
REMEDY(Rebuild, rebuild_with_rtti, File library);
REMEDY(EditSource, drop_static, File file);
REMEDY(Rebuild, export_from_program, File program);
REMEDY(EditSource, export_from, File library);
REMEDY(EditSource, stop_using, File library, File user);
REMEDY(Configure, remove_impostor, File library);
REMEDY(Install, install_build_for, Owner package, File library);
REMEDY(Install, install_matching_build, File user, Fact library);
REMEDY(Rebuild, rebuild_against, File user, File library);
REMEDY(Install, pin_release, File library, File user);
REMEDY(Rebuild, link_if_independent, File user, File library, Text name);
REMEDY(EditSource, define_if_own, File library);
REMEDY(Rebuild, use_newer_toolchain, Text release);
REMEDY(Rebuild, rebuild_with_compiler, File user, Text release);
REMEDY(Install, install_for_older_glibc, File user, Text glibc);
REMEDY(ChangeSystem, use_newer_glibc, Text release, Text systems);
REMEDY(Install, upgrade_runtime, File library, Text release);
REMEDY(Rebuild, add_object, File object, File user);
REMEDY(Rebuild, add_objects, File user);
REMEDY(EditSource, define_key_function);
REMEDY(Rebuild, add_source_file, File user);
REMEDY(EditSource, make_static_inline);
REMEDY(EditSource, instantiate_template);
REMEDY(EditSource, define_static_member);
REMEDY(EditSource, match_declaration);
REMEDY(Rebuild, add_main);
REMEDY(Rebuild, link_as_library);
REMEDY(Investigate, name_other_owner);
REMEDY(Rebuild, link_definition);
REMEDY(Configure, look_for_other_copy, bool on_macos);
REMEDY(Install, install_other_build, File user);
REMEDY(Install, try_other_release, Owner package);
REMEDY(Investigate, name_host, File user, bool in_link);
REMEDY(Investigate, name_build_tree);

}  // namespace ldwhy::remedy
