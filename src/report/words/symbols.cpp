#include "findings/facts/symbols.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(other_side, "{is_itself?another of its own parts|{library}}");
WORDS(holder_of, "the library that holds {scope?{scope}|it}");
WORDS(defines, "{is_here?On this machine }{file:full} defines {are_all?{symbols:all}|{symbols}}.");
WORDS(dies_at_call, "Binding is lazy, so it starts, and dies at the first such call.");
WORDS(not_linked_to,
      "{user} uses {libraries}{in_link?, which {libraries#is|are} not on the link line| but is not linked to "
      "{libraries#it|them}}");
WORDS(not_linked_to_absent,
      "{user} uses {libraries:or}, which it is not linked to and which is not installed");
WORDS(may_be_of, "{user} lacks {symbols}, which may be {library}'s");
WORDS(may_be_coincidence, "That may be a coincidence: {doubt}.");
WORDS(defines_too, "{other:path} defines {symbols:all} too");
WORDS(generic_names, "{symbols#{symbols} is a name|these are names} that any code might use");
WORDS(prefix_is_of, "the name bears the prefix of {library}, which lacks it");
WORDS(lacks_declared_library, "a library that the .pc file of {archive} lists is not installed");
WORDS(is_out_of_sight,
      "{library} is loaded{is_late?| already}{opener? for {opener}}{is_late? only after|, but with "
      "RTLD_LOCAL, which hides it from} {user}.");
WORDS(would_be_dropped,
      "Linking to {front} is not enough: it defines nothing that is used, so --as-needed drops it, and its "
      "dependencies with it.");
WORDS(import_loads_locally,
      "Importing {package} loads its libraries with RTLD_LOCAL, so only a file that needs them by soname "
      "sees them. It then needs no run path.");
WORDS(used_by_members,
      "{are_some?{count} of them {count#is|are}|{count#It is|They are}} used by {members} of {archive:full}, "
      "which is {is_proven?|likely }linked into {user}: {signs} are there.");
WORDS(sign_of_embedding,
      "{kind={count:byte} of its code|{count} of its names|{count} of its string literals}");
WORDS(lists_under, "{file}:{line} lists {item} under {field}");
WORDS(must_be_added, "{route:steps}: whoever links the archive must add it.");
WORDS(omits_library,
      "{pc_file:path} describes the archive but leaves out -l{library}, which belongs under Libs.private.");
WORDS(compiler_adds,
      "The compiler adds calls to names like {symbol:raw}, and nothing that is present has any.");
WORDS(defines_under_other_name, "{library:full} defines {symbols:all} under another name.");
WORDS(string_abis_differ, "{user} and {library} use different ABIs for std::string");
WORDS(string_abis,
      "{user} was compiled with _GLIBCXX_USE_CXX11_ABI={theirs_is_new?0|1}, and {library} with "
      "_GLIBCXX_USE_CXX11_ABI={theirs_is_new}.");
WORDS(standard_libraries_differ,
      "{user} and {library} use different C++ standard libraries: {has_libcxx?libstdc++ and libc++|libc++ "
      "and libstdc++}");
WORDS(standards_differ, "{user} and {library} were compiled for different C++ standards");
WORDS(linkages_differ,
      "{user} calls {symbols} as C{wants_cxx?++}, but {library} defines it as C{wants_cxx?|++}");
WORDS(underscores_differ, "{user} and {library} disagree on Fortran's trailing underscore");
WORDS(defines_instead, "{library:full} defines {offered}, and {user} asks for {wanted}.");
WORDS(lacks_rtti,
      "{user} needs {symbols}, {library?but {library} was compiled without RTTI|which its library lacks}");
WORDS(has_only_vtable,
      "{library:full} has the class's vtable without its typeinfo, which is what -fno-rtti leaves.");
WORDS(does_not_export, "{library} defines {symbols} but does not export {symbols#it|them}");
WORDS(has_hidden,
      "{library:full} has {symbols:all} {is_static?among its local symbols, which is what `static` makes|in "
      "its static symbol table or in the archive beside it, and not in the dynamic one}.");
WORDS(built_against_other, "{user} was built against {is_newer?a newer|another} release of {library}");
WORDS(built_against_other_holder, "{user} was built against another release of {library}");
WORDS(may_be_hidden,
      "The line alone does not rule out that the library has the symbol and does not export it.");
WORDS(declares_differently, "{library:full} declares {symbols} differently.");
WORDS(no_longer_offers,
      "The linker found {symbols} in {library}, and {library:full} does not offer {symbols#it|them}.");
WORDS(has_under_version, "{library:full} has {symbol:full} under version {offered}, not {wanted}.");
WORDS(uses_retired, "{user} uses {symbols}, which {library} has retired");
WORDS(keeps_for_version, "{library:full} keeps {symbol:full} only for files that ask for version {version}.");
WORDS(is_really, "{library:path} is really {soname}, under a name that it is not compatible with.");
WORDS(owns_scope, "{library:full} defines {count:other name} of {scope}, but not {symbols}.");
WORDS(is_linked_to_idle, "{user} is linked to {library:full}, which defines nothing that it uses.");
WORDS(supplies_the_rest,
      "{host:full} supplies {count:other symbol} of it, and nothing else defines what it lacks.");
WORDS(needs_version,
      "{user} needs version {version}, and {library:full} {has_versions?lacks it{newest?; its newest is "
      "{newest}}|has no versions at all}.");
WORDS(is_now_protected,
      "{user} has its own copy or address of {symbol:full}, which {library:full} now protects.");
WORDS(needs_newer, "{user} needs a newer {library}: one with {version}");
WORDS(goes_up_to, "{library:full} {newest?goes up to {newest}|lacks it}.");
WORDS(came_with, "{version} came with {release}{systems?, which is in {systems} and later}.");
WORDS(is_asked_for_by, "{version} is asked for by {symbols}.");
WORDS(version, "{name}{release? ({release})}");
WORDS(needs_at_least, "{user} needs at least {versions:all}");
WORDS(object_left_out, "{object:path} defines {symbols}, and is left out of the link");
WORDS(objects_left_out, "{count:object file} define {symbols}, and are left out of the link");
WORDS(never_defines,
      "{user} uses {symbols#{symbols} but never defines it|{symbols} of its own that it never defines}");
WORDS(is_own_name,
      "{user} {scope?itself defines the other names of {scope}|is linked to no library that could have "
      "supplied such a name}.");
WORDS(lacks_main, "a program is linked, but nothing defines main");
WORDS(uses_undefined, "{user} uses {symbols}, which nothing here defines");
WORDS(nothing_defines, "Nothing in its sight defines {symbols#it|them}, nor does any library nearby.");
WORDS(nothing_is_near,
      "No dependency has {symbols#it|them} in another copy, hidden, under another ABI or with another "
      "signature.");
WORDS(line_does_not_tell,
      "The line alone does not tell a library left off the link from one of another release, or a source "
      "file left out.");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(put_after,
      "put {flags} after {inputs?{inputs}|the object files}{user? when linking {user}, and add -Wl,-z,defs}");
WORDS(use_cxx_driver, "link with the C++ driver (g++, not gcc), which adds -lstdc++");
WORDS(build_without,
      "build {archive} without lib{library}, if that is optional (look for a switch such as "
      "--disable-lib{library})");
WORDS(build_in, "build the code that {user} needs from {library} into it, with hidden visibility");
WORDS(
    install_and_link,
    "install the development package of {libraries:or}, and put {flags:command} after {archive} in the link");
WORDS(link_runtime,
      "{is_for_program?build it without {option}, or link the program that opens it with the same {option} "
      "or preload that runtime|link it with {option}, or with the compiler and the options that it was "
      "compiled with}");
WORDS(find_declaration,
      "see which header declares {symbol:full}; if it is your own, add the source file that defines it");
WORDS(link_if_header_of, "only if it is a header of {library}, link {user} with {flag}");
WORDS(find_archive, "first find which archive brought the references in");
WORDS(rebuild_with, "rebuild {user} with {option}");
WORDS(rebuild_for_string_abi,
      "{is_sure?|if that library has the other string ABI, }rebuild {user} with "
      "-D_GLIBCXX_USE_CXX11_ABI={new_abi}");
WORDS(use_string_abi, "use a build of {library} made with -D_GLIBCXX_USE_CXX11_ABI={new_abi}");
WORDS(rebuild_for_standard, "rebuild {user} with the -std=c++NN that {library} was built with");
WORDS(declare_as_c,
      "declare it extern \"C\", or wrap the #include of its header in extern \"C\" \\{ \\}, and rebuild "
      "{user}{unlinked?, linked to {unlinked}}");
WORDS(
    define_as_c,
    "define it extern \"C\", or compile its source as C, and rebuild {library}{unlinked?; then link to it}");
WORDS(call_as, "call it as {name}, or declare it bind(C), and rebuild {user}");
WORDS(compile_without_rtti,
      "compile all of {user} with -fno-rtti too{is_sure?|, if that is how the library was built}");
WORDS(rebuild_with_rtti, "rebuild {library} without -fno-rtti");
WORDS(drop_static, "drop `static` from its definition in {file}");
WORDS(export_from_program,
      "link {program} with -rdynamic (in CMake, ENABLE_EXPORTS), and give the symbols default visibility");
WORDS(export_from,
      "in {library}, declare it with __attribute__((visibility(\"default\"))) and not static, and list it as "
      "global in any version script");
WORDS(stop_using, "if it is internal to {library}, stop using it in {user}");
WORDS(remove_impostor, "remove that symlink or copy, and install the real {library}");
WORDS(install_build_for,
      "install a build of {package} (now {package:version}) that was made for {library:release}, or rebuild "
      "it from source here");
WORDS(install_matching_build,
      "install the build of {user} that was made for the installed release of {library}, or rebuild it here");
WORDS(rebuild_against, "rebuild {user} against the headers of the installed {library:release}");
WORDS(pin_release, "install and pin the release of {library:product} that {user} was built for");
WORDS(link_if_independent, "if {user} does not depend on {library}, link it with -l{name}");
WORDS(define_if_own, "if {library} is your own, define it there");
WORDS(use_newer_toolchain, "link with a {release?toolchain that has {release} or later|newer toolchain}");
WORDS(rebuild_with_compiler,
      "rebuild {user:product} with {release?{release} or older|this system's compiler}");
WORDS(install_for_older_glibc,
      "install a build of {user:product} for {glibc?{glibc} or older|an older glibc}, or build it on such a "
      "system");
WORDS(use_newer_glibc,
      "use a system or container with {release?{release} or later|a newer glibc}{systems? (from {systems})}; "
      "glibc cannot be swapped on its own");
WORDS(upgrade_runtime, "upgrade {library:product} to that of {release?{release} or later|a newer compiler}");
WORDS(add_object, "add {object:path} to the link of {user}, or its source to the target");
WORDS(add_objects, "add them to the link of {user}, or their sources to the target");
WORDS(define_key_function,
      "define the class's first virtual function that is not inline, or make it pure: the vtable and "
      "typeinfo are emitted with it");
WORDS(add_source_file, "add the source file that defines it to the build of {user}");
WORDS(make_static_inline, "if it is a C function declared `inline`, make it `static inline`");
WORDS(instantiate_template, "define the template in its header, or instantiate it explicitly");
WORDS(define_static_member, "define the static data member outside its class, or declare it inline");
WORDS(match_declaration, "make the definition's signature match the declaration's");
WORDS(add_main, "add the file that defines main");
WORDS(link_as_library, "if a library is meant, add -shared");
WORDS(name_other_owner,
      "if it belongs to another library, install and link that; if to the program that opens this file, name "
      "that with --host");
WORDS(link_definition, "link the library or the source file that defines it, after the files that use it");
WORDS(look_for_other_copy,
      "see whether an older copy of a dependency comes first: look at {on_macos?DY}LD_LIBRARY_PATH, and at "
      "what is "
      "imported earlier");
WORDS(install_other_build, "install another release of the package that holds {user}, made for this system");
WORDS(try_other_release,
      "{package:release} was built so: try a newer release, and tell its maintainers if that fails too");
WORDS(name_host,
      "if {user} is a plugin, name the program that opens it with --host{in_link?|, and what that loads "
      "first with --after-global}");
WORDS(name_build_tree, "name the build tree, or the prefix that it was built against, with --search");

}  // namespace ldwhy::remedy
