#include "findings/facts/links.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(unit, "{member?{member} of }{file}");
WORDS(used_by,
      "{count#It is|They are} used by {users}{puller?, which is linked because {puller} uses {symbol}}.");
WORDS(is_behind_input,
      "{input} depends on {library}, but a link does not look through a library to its dependencies.");
WORDS(is_taken_for, "For {word} the link takes {file:full}.");
WORDS(linker_cannot_find, "the linker cannot find {word}{error?: {error}}");
WORDS(is_in_no_folder, "It is in none of the linker's {count:folder}, nor beside the inputs.");
WORDS(is_named_by, "{script?The linker script {script:full} names|The compiler driver adds} it.");
WORDS(lacks_start_files, "the compiler lacks its start files {files}");
WORDS(dependencies_are_checked,
      "GNU ld checks a program's libraries against their dependencies, and does not look for those in the -L "
      "folders.");
WORDS(linker_cannot_read, "A linker cannot read {file}: {damage}.");
WORDS(has_no_index, "{archive} has no symbol index, which {linker} needs");
WORDS(is_shared_in_static_link, "{file} is a shared library, where -static or -Bstatic allows none");
WORDS(declares_hidden, "{user} declares {symbols} hidden, so {library} cannot supply it");
WORDS(hidden_must_be_inside,
      "{library:full} defines it, but a hidden symbol must be defined in the output itself.");
WORDS(hides_from_library, "{user} needs {symbols}, which {definer} defines but hides");
WORDS(comes_before, "{library} comes before {user}, which needs it");
WORDS(need_each_other, "{library} and {user} need each other, and are each read once");
WORDS(is_read_once,
      "{is_archive?{linker} takes from an archive only what is undefined when it gets there|--as-needed is "
      "in effect, so {linker} drops a library that nothing before it uses}.");
WORDS(is_still_in_effect, "{option} is still in effect for the libraries that the compiler adds");
WORDS(is_taken_whole, "So {archive} is taken whole, and its members clash.");
WORDS(must_be_archive, "So {word} must be an archive, and there is none.");
WORDS(both_define, "{one} and {other} both define {symbols}");
WORDS(member_is_linked,
      "{member} is linked {wanted?for {wanted}, and a member comes whole|because of --whole-archive}.");
WORDS(is_linked_twice, "{file} is linked twice");
WORDS(is_not_pic,
      "{files} {files#is|are} not position-independent{output=|, as the code of a shared library must be|, "
      "as the code of a PIE program must be}");
WORDS(has_relocation, "{unit} has the relocation {type} against {symbol:full}.");
WORDS(members_are_not_pic, "Of the members that are linked from {archive:full}, this holds for {members}.");
WORDS(has_text_relocations, "{linker} links it with text relocations, which lld, musl and SELinux refuse.");
WORDS(leaves_open, "{output} leaves {symbols} to {host}, and so cannot be linked with -z defs");
WORDS(host_program, "{program}");
WORDS(host_by_name, "{name}");
WORDS(python_as_host, "the Python interpreter");
WORDS(sanitizer_as_host, "the sanitizer's runtime");
WORDS(host_of_allowed_names, "its host, as --allow-undefined says");
WORDS(has_members_of, "{holder} has that code from {archive:path}.");
WORDS(lto_is_unread,
      "{has_symbols?of the LTO code in {units}, only the symbol table can|the LTO code in {units} cannot} be "
      "read");
WORDS(lto_is_uncertain,
      "{has_symbols?The optimizer may yet drop a use, or add a call to a built-in function such as sin|What "
      "it defines and uses is unknown, so the verdict leaves it out}.");
WORDS(lto_leaves_undefined, "once its LTO code is compiled, {output} leaves {symbols} undefined");
WORDS(holds_foreign_lto,
      "{unit} holds LTO code of {is_gccs?GCC|LLVM}, which {linker} cannot read in this link");
WORDS(has_editor_marks,
      "{file:path} has a byte-order mark or a continued line{is_misread?, which the link takes for part of a "
      "word}");
WORDS(marks_may_be_misread,
      "ldwhy reads it as it was meant, but gcc and GNU ld may take those bytes for part of a name.");
WORDS(linker_refuses, "{linker} refuses to link {output}: {complaint}");
WORDS(says_more, "It says {count:more line}.");
WORDS(linker_accepts, "{linker} accepts what looks like a fault");
WORDS(by_inputs_alone, "Going by the inputs alone, {fault}.");
WORDS(is_what_is_left, "This is what is left once the other faults are cured.");
WORDS(once_that_is_cured, "Once that is cured, {fault}: {advice}.");
WORDS(more_steps_follow, "{count:more step} follow.");
WORDS(link_runs_in, "The link runs in {folder:path}.");
WORDS(links_are_left_out, "{count:link} left out, for want of inputs that are not built yet: {outputs}");
WORDS(requires_absent, "{pc_file} requires the package {package}, which has no .pc file here");
WORDS(requires_other_version, "{pc_file} requires {requirement}, but {other:path} is version {version}");
WORDS(lists_absent,
      "{pc_file} lists {word}, {runtime?of which only {runtime} is installed, so that is linked|which is not "
      "installed}");
WORDS(has_no_archive, "{package} has no archive here, so its shared library is linked");
WORDS(is_incomplete, "{pc_file} is incomplete: {user} also needs {flags:command}");
WORDS(flags_do_not_link, "the flags of {pc_file} do not link as they are written: {fault}");
WORDS(flags_are_corrected, "The flags are corrected for this.");
WORDS(nothing_is_open_without, "No symbol is left open without it.");
WORDS(archive_is_not_pic,
      "{archive} is not position-independent, so {is_replaced?its shared library is linked|these flags suit "
      "a program only}");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(add_words, "add {words:command}");
WORDS(write_instead, "write {words:command} in place of {old}");
WORDS(relink_itself, "better, relink {library} itself with {words:command} and -Wl,-z,defs");
WORDS(use_flags, "replace the archive with all that it needs, which this prints");
WORDS(give_run_path, "give {library} a run path that leads to it, which the loader will need too");
WORDS(allow_absent_dependency,
      "name its folder with -Wl,-rpath-link; or, if it will be there at run time, add "
      "-Wl,--allow-shlib-undefined");
WORDS(install_start_files,
      "install the C library's development package for this target (for -m32, gcc-multilib), or correct "
      "--sysroot");
WORDS(install_or_correct, "install the package that has {file}, or correct the path");
WORDS(add_index, "add one, with gcc-ranlib or llvm-ranlib if it holds LTO objects");
WORDS(link_archive_instead,
      "link its archive instead, or put it after -Wl,-Bdynamic in a link without -static");
WORDS(include_outside_pragma,
      "include its header outside any `#pragma GCC visibility push(hidden)`, and rebuild {user}");
WORDS(link_static_form, "link the static form of {library}");
WORDS(give_default_visibility,
      "give it default visibility in {definer}, and leave it out of --exclude-libs and of the local part of "
      "any version script");
WORDS(link_to_definer, "link {user} to a shared library that defines it");
WORDS(move_after, "{can_move?move|repeat} {library} after {user}");
WORDS(group, "put {library} and {user} between -Wl,--start-group and -Wl,--end-group");
WORDS(group_in_cmake,
      "in CMake, make each of the two targets link to the other, or use $<LINK_GROUP:RESCAN,…>");
WORDS(end_option, "put {word} after the last library that {option} is meant for");
WORDS(name_once, "name it once");
WORDS(keep_one_definition, "keep one definition, or make both static if they are unrelated");
WORDS(declare_extern, "if a header defines it, declare it there as extern, or as inline");
WORDS(recompile_as_pic,
      "recompile {files} with {for_library?|-fPIE or }-fPIC (CMake: POSITION_INDEPENDENT_CODE; configure: "
      "--with-pic)");
WORDS(link_without_pie, "link the program with -no-pie, which gives up address randomisation of its code");
WORDS(change_entry,
      "{relative?if the two are shipped together, write {relative:quoted} instead|drop the entry}");
WORDS(compile_without_lto, "compile it without -flto{may_be_fat?, or with -ffat-lto-objects}");
WORDS(link_with_lto, "link with {is_gccs?gcc -flto, and a linker other than lld|clang -flto}");
WORDS(link_without_lto_to_see, "link the library that defines it; a link without -flto shows which");
WORDS(save_without_marks, "save it without the mark, and without a backslash at the end of a line");
WORDS(drop_option, "leave the option out, or choose a linker that has it with -fuse-ld");
WORDS(mend_versions, "make the version script and the symbols that are defined agree");
WORDS(compile_user_as_pic, "compile the code that uses the protected symbol with -fPIC");
WORDS(allow_warnings, "cure what it warns of, or leave out --fatal-warnings");
WORDS(allow_undefined,
      "if the program that opens it defines the symbol, leave out -z defs and --no-undefined");
WORDS(build_what_can_be, "build as much as can be built, with `make -k` or `ninja -k 0`, and ask again");
WORDS(install_pc_file,
      "{is_other_version?install that version, or put its folder first in|install its development package, "
      "or add its folder to} PKG_CONFIG_PATH");
WORDS(install_listed,
      "install its development package{may_be_elsewhere?, or correct the folders in the .pc file}");
WORDS(install_archive,
      "install its static library, or build it with --enable-static or BUILD_SHARED_LIBS=OFF");
WORDS(add_to_private_libs,
      "add {flags:command} to Libs.private in {pc_file}, or its package to Requires.private");
WORDS(pass_pic, "for a shared library, pass --pic");

}  // namespace ldwhy::remedy
