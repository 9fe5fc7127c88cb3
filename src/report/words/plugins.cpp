#include "findings/facts/plugins.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(judged_in_known_host,
      "judged as a plugin of {program:path}, since its {by_entry_point?entry point is|place and symbols are} "
      "for {host}; --host names another");
WORDS(
    judged_without_host,
    "it is for {host}{release? {release}}, which is not here{symbols?, so {symbols:symbol} {symbols#is|are} "
    "taken on trust}; --host names one");
WORDS(needs_sibling_first, "{plugin} loads only if {host} has loaded {sibling} before it");
WORDS(is_loaded_too_early,
      "{plugin} needs {sibling} to be loaded first, and that is {is_listed?loaded after it|not loaded}");
WORDS(sibling_defines, "{sibling:full} defines {symbols:first}{symbols#| and the rest}.");
WORDS(is_listed_at, "{list:path}:{line} loads {module}.");
WORDS(lists_absent_module,
      "{host} is set to load {module}, which is not there, so it {goes_on?warns at every start|will not "
      "start}");
WORDS(looks_for_modules_elsewhere,
      "{host} is set to look for its modules in {folder}, and they are in {usual:path}");
WORDS(is_listed_twice,
      "{host} is set to load {module} twice, so it {goes_on?warns at every start|will not start}");
WORDS(lies_with_other_release,
      "{plugin} was built for {host} {built_for}, and lies in the folder of {host} {release}");
WORDS(is_for_other_host, "{plugin} was built for {host} {built_for}, and this is {host} {release}");
WORDS(is_of_release, "{file:full} is of {host} {release}, and takes no plugin for another.");
WORDS(host_lacks_symbols,
      "{plugin} was built for another release or build of {host}: this one lacks {symbols:first}");
WORDS(host_does_not_export, "{program:full} does not export {symbols:first}.");
WORDS(entry_is_mangled,
      "{plugin} exports {entry_points:raw}{entry_points#| and other entry points} only with C++ mangling, so "
      "{host} cannot find {entry_points#it|them}");
WORDS(exports_mangled, "It exports {mangled}, and no {plain}.");
WORDS(entry_is_hidden, "{plugin} defines {entry_point} but does not export it, so {host} cannot find it");
WORDS(does_not_register,
      "{addon} has no entry point for Node.js, which will say that it did not self-register");
WORDS(is_left_to_programs,
      "It is a library of the distribution. A program that is linked to it may supply them, and is judged by "
      "itself.");
WORDS(may_register_natives, "That is harmless if its JNI_OnLoad passes the function to RegisterNatives.");
WORDS(host_loads_library, "taken to be found by {host}, in its own tree: {libraries}");
WORDS(runs_within,
      "taken to run within {host}, through {plugin} of the same package; the symbols that it leaves to that "
      "are taken on trust");
WORDS(is_of_same_package, "both are of one package");
WORDS(script_sets_path, "they are of one package, whose scripts set LD_LIBRARY_PATH");
WORDS(is_plugin_of_framework, "that is a plugin of a library of its host");
WORDS(is_of_its_product, "its folder is named for that");
WORDS(links_only_together, "{library} is not linked to {mate}, so a program must be linked to both");
WORDS(has_unknown_host, "{plugin} seems to leave {symbols} to a host or a module that is not here");
WORDS(lies_in_folder_of_plugins,
      "A package of the system puts it in {folder:path}, and no installed library defines them.");
WORDS(lacks_required_export, "{plugin} does not export {symbol}, without which {host} refuses it");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(load_sibling_first, "load {sibling} before {plugin}{line?, with `{line}` ahead of its own line}");
WORDS(
    find_sibling,
    "if another module of {host} defines it, install that and load it before {plugin}{line?, with an earlier "
    "`{line}` line}");
WORDS(install_listed_module,
      "install the build of {module} for this {host}, or correct its name in that line");
WORDS(stop_loading, "if you do not need {module}, take that line out");
WORDS(drop_repeated_line, "take out the extra line that loads {module}");
WORDS(drop_line, "take out the line `{line}`");
WORDS(correct_line, "change that line to `{line}`");
WORDS(restore_alternative, "have the system choose its {library} again");
WORDS(use_matching_host, "use it with {program:path}, which is of {host} {release}");
WORDS(rebuild_for_host,
      "take the build of {plugin} for {release?{host} {release}|this {host}}, or rebuild it");
WORDS(export_entry,
      "mark {entry_point} __attribute__((visibility(\"default\"))) and not static, list it in any version "
      "script, and rebuild {plugin}");
WORDS(rename_entry, "rename {entry_point} to {wanted}, or the file to {file_name}");
WORDS(register_addon, "add NAPI_MODULE_INIT or NODE_MODULE to a source file that is built into {addon}");
WORDS(link_to_mate, "put {mate} on the link of {library}, and add -Wl,-z,defs");
WORDS(give_entry_c_linkage,
      "define it extern \"C\", with exactly the parameters that its header declares, and rebuild {plugin}");
WORDS(define_required_export,
      "add `{is_magic_block?PG_MODULE_MAGIC;|int {symbol};}` to one source file, within extern \"C\" in C++, "
      "and rebuild {plugin}");

}  // namespace ldwhy::remedy
