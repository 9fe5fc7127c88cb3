#include "findings/facts/libraries.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(described, "{file:full}");
WORDS(rule,
      "{rule=no rule|a name that is already loaded|a name that is built into musl|its path|the RPATH of "
      "{owner}|LD_LIBRARY_PATH|the RUNPATH of {owner}|ld.so.cache|a default folder|an earlier load that is "
      "assumed|an API set|a side-by-side manifest|the KnownDLLs|the folder of the file that is opened|the "
      "program's folder|the added DLL directories|Windows' own folders|the working folder|PATH}");
WORDS(for_other_libc,
      "{user} was built for {under_musl?glibc|musl}, but the process runs on {under_musl?musl|glibc}");
WORDS(loader_is, "The loader is that of {name}.");
WORDS(only_glibc_has, "glibc has {symbols}, and musl does not.");
WORDS(uses_glibc_extension, "{user} uses {symbols}, which glibc has and musl does not");
WORDS(needs_other_libc, "{user} needs {library}, which is part of the other C library.");
WORDS(copy_lacks, "{user} gets a copy of {library} that lacks {version?version {version}|{symbols}}");
WORDS(is_chosen_by, "{winner:full} {rule?is chosen by {rule}|answers to that name}.");
WORDS(was_loaded_first,
      "{winner:full} was loaded first, {how=for {requester:path} by {rule}|by an earlier dlopen|by "
      "LD_PRELOAD or ld.so.preload}, and a name that is loaded is never searched for again.");
WORDS(has_what_is_missing,
      "{copy:full} has what is missing, {rule?{was_not_searched?and {rule} would have found it|but {rule} "
      "comes later in the search}|but the search does not come to it}.");
WORDS(gets_foreign_copy, "{user} gets a copy of {library} that was built for another {runtime}");
WORDS(is_chosen_and_needs, "{winner:full} is chosen by LD_LIBRARY_PATH, and needs {version} of {runtime}.");
WORDS(was_meant, "{copy:full} was meant, but {rule} comes later in the search.");
WORDS(meets_other_copy, "the process of {user} has another copy of {library} than the one that was meant");
WORDS(is_stray, "The loader took {library:path}, which is of another installation than {other:path}.");
WORDS(was_linked_against,
      "It asks for version {version}, so it was linked against a copy of {library} that has the symbol.");
WORDS(is_stub, "{library} is CUDA's link-time stub, which loads but fails every call");
WORDS(real_library_is, "The real library {library?is {library:full}|was not found}.");
WORDS(copies_differ, "{copies:8} would each do, but they differ.");
WORDS(copy_in_doubt, "nothing shows which copy of {library} was meant");
WORDS(is_misplaced, "{user} needs {library}, which is there but not where the {in_link?linker|loader} looks");
WORDS(would_do, "{copy:full} would do.");
WORDS(was_passed_over, "{file:path} {reason}{is_cached?, although ld.so.cache lists it}.");
WORDS(run_path_misses,
      "{run_path?The {tag} of {user} is {run_path}, which does not lead there|{user} has no run path}.");
WORDS(lacks_soname_link, "Its soname is {name}, but no file or working symlink there is called {name}.");
WORDS(folder_is_not_searched, "The loader does not look in that folder for {user} either.");
WORDS(is_privileged,
      "{program} is setuid, setgid or has capabilities, so the loader ignores LD_LIBRARY_PATH and the "
      "program's $ORIGIN.");
WORDS(has_spoilt_origin,
      "The {tag} of {user} has the entry \"{entry}\" where {meant} was meant: {is_of_macos?that is macOS's "
      "spelling|a shell or make has changed the dollar sign or what follows it}.");
WORDS(has_other_origin,
      "{user:path} is a symlink, and for a {is_program?program $ORIGIN is the folder|library $ORIGIN is the "
      "folder of the link, not} of the real file: here it is {origin:path}.");
WORDS(has_relative_entry,
      "The {tag} of {user} has the entry \"{entry}\", which starts at the working directory and not at the "
      "file.");
WORDS(is_not_inherited,
      "{is_runpath?The RUNPATH of {owner} leads there, but a RUNPATH serves only that file's own "
      "dependencies: {user} does not inherit it|The RPATH of {owner} leads there, but {user} has a RUNPATH, "
      "which switches inherited paths off}.");
WORDS(cache_is_stale,
      "/etc/ld.so.conf names that folder, but the loader reads only ld.so.cache, which is stale.");
WORDS(forgoes_defaults, "{user} is marked DF_1_NODEFLIB, so the default folders are not searched for it.");
WORDS(needs_by_build_path, "{user} needs {library} by a path of the machine that built it");
WORDS(depends_on_path,
      "Its DT_NEEDED is {path}, which {is_absolute?does not exist here|starts at the working directory and "
      "is not there}. The linker records the path of a library that has no soname, and the loader never "
      "searches for a path.");
WORDS(must_be_installed_too, "No {library} was found nearby either, so it must be installed too.");
WORDS(has_fixed_entry,
      "the {tag} of {user} has {entry?the {is_absolute?absolute|relative} entry {entry}|an empty entry}");
WORDS(entry_is_fragile,
      "{is_absolute?On another machine that folder is absent, or holds other libraries|It starts at the "
      "working directory, so whoever can write there chooses the libraries}.");
WORDS(needs_by_path, "{user} needs {library} by the path {library:path}");
WORDS(path_is_not_searched,
      "{is_soname?That path is its soname. }The loader never searches for a path, so the library must be at "
      "that very place.");
WORDS(has_no_soname, "{library} has no soname");
WORDS(path_would_be_recorded, "Whoever links to it by path gets that path in their DT_NEEDED.");
WORDS(needs_unused_absent,
      "{user} needs {library}, which is missing, but {is_unsure?seems to use|uses} nothing from it");
WORDS(all_is_found_without, "Every symbol and version that it could have supplied is found without it.");
WORDS(is_not_safe_to_drop, "It is not safe to drop, because {reason}.");
WORDS(is_not_shown_unused, "{library} is not here, and is not shown to be unused");
WORDS(needs_unused, "{user} needs {library} but uses nothing from it");
WORDS(is_fragile_without,
      "It will not load on a machine that lacks that library, or has another variant of it.");
WORDS(may_be_counted_on, "those who load {user} may count on it to bring in {library}");
WORDS(only_other_variant, "{user} needs {library}, but what is installed is {variant}");
WORDS(variants_are,
      "Only {files} {files#is|are} there: another release, build or flavour, which a symlink cannot safely "
      "stand in for.");
WORDS(is_lost_from, "{user} needs {library}, which was installed with {package} and is gone");
WORDS(not_installed,
      "{is_preload?{library} is to be preloaded, but|{user} needs {library}, which} is not "
      "installed{is_unsure?, or not where it is looked for}");
WORDS(is_not_found_through, "It is not found through {rules:all}, and no copy lies nearby.");
WORDS(does_not_exist,
      "{file:path} does not exist{is_unsure?, or was built for another architecture: glibc says the same of "
      "both}.");
WORDS(leads_nowhere, "{link:path} is a symlink to {target}, which leads nowhere.");
WORDS(is_only_stub, "{file:path} is only a link-time stub, and must not be put in its place.");
WORDS(is_here, "On this machine it is {file:full}.");
WORDS(has_only_runtime,
      "{file:full} is there, but not the {name} that a {wants_archive?static link asks for|development "
      "package adds}.");
WORDS(is_of_driver,
      "{library} is part of NVIDIA's GPU driver: only the host supplies it, or the container runtime, and no "
      "wheel or toolkit does.");
WORDS(is_of_toolkit,
      "{library} is a CUDA runtime library, which comes with the toolkit and not with the driver.");
WORDS(each_bring, "{one} and {other} each bring the {runtime} runtime into one process");
WORDS(is_loaded_for, "{library:full} is loaded{user? for {user}}.");
WORDS(harm_of_copies,
      "{harm=Each keeps its own threads, which can hang or oversubscribe the process|Calls meant for one can "
      "bind to the other, and their threads compete|Their registries mix, which can corrupt memory|Objects "
      "that cross between them can crash the process}{symptom?, or abort it with \"{symptom}\"}.");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(install_for_libc,
      "install the {musl?musl (musllinux)|glibc (manylinux)} build of {user:product}, or rebuild it from "
      "source on that system");
WORDS(use_image_with_libc,
      "use a system or image that has {under_musl?glibc, such as Debian's|musl, such as Alpine's}");
WORDS(hide_other_copy,
      "keep any other copy of {library} from being found first: look at LD_LIBRARY_PATH, and at what is "
      "imported earlier");
WORDS(update_copy, "update {library:path}{version? to one that has {version}}");
WORDS(go_back, "go back to {wanted:release} where {winner:version} wins, or rebuild {user} against that");
WORDS(upgrade_winner, "upgrade {package}, which owns the copy that wins");
WORDS(rebuild_against_loaded, "rebuild {user} against the copy that is loaded");
WORDS(preload_instead, "{copy?preload {copy:path} instead of|stop preloading} {winner:path}");
WORDS(preload_copy, "have that one copy loaded first");
WORDS(take_off_library_path, "take {folder:path} out of LD_LIBRARY_PATH");
WORDS(put_first_on_library_path, "put its folder first in LD_LIBRARY_PATH");
WORDS(narrow_library_path, "give LD_LIBRARY_PATH a folder without {library} for this program");
WORDS(load_before, "load or import {first} before {second}");
WORDS(keep_stubs_for_links,
      "use the stubs folder only with -L, never in a run path, LD_LIBRARY_PATH or a symlink{lacks_driver?, "
      "and install the NVIDIA driver (in a container, start it with --gpus all)}");
WORDS(link_meant_copy, "make {library} a symlink to the one that was meant");
WORDS(name_meant_copy,
      "name the folder of the one that was meant with --search, to get the cure for that copy");
WORDS(import_first, "import {package} first, which loads {library}, and declare it as a requirement");
WORDS(install_in_own_folder,
      "install a {library} that suits this program in a folder of its own, and add that to the run path of "
      "{user}");
WORDS(open_by_path, "name it by its path, {copy:path}");
WORDS(open_by_real_path, "open it by its real path, {user:path}");
WORDS(make_soname_link, "make the soname link, as ldconfig or an install would");
WORDS(link_dependency_in, "link the dependency in too");
WORDS(rebuild_cache, "rebuild the cache, as root");
WORDS(reach_folder,
      "give the file that needs it a run path to {folder:path}, or first import the package that loads it");
WORDS(give_soname,
      "give {library} a soname (-Wl,-soname,{library:quoted}){user? and link {user} again}{flag?, with "
      "{flag}}{needs_folder?, with a run path to a folder that holds only that library}");
WORDS(reach_from_origin,
      "{is_absolute?ship the libraries that it is there for, and reach them from $ORIGIN|name the folder "
      "that is meant from $ORIGIN, or drop the entry if no library is found through it}");
WORDS(leave_off_link,
      "{is_unsure?unless it is wanted for its constructors or through dlsym, }leave {library} off the link "
      "of {user}, or put -Wl,--as-needed before it");
WORDS(ship_with, "keep {library}, and ship it with {user}");
WORDS(relink_as_needed,
      "relink {user} with -Wl,--as-needed on a machine that has {library}, which drops it only if it is "
      "unused");
WORDS(link_as_needed_if_safe,
      "only if nothing counts on {user} to bring it in, link that with -Wl,--as-needed");
WORDS(install_build_for_variant,
      "install the build of {user:product} that was made for {variant:release}, or rebuild it against that");
WORDS(install_variant,
      "install the release or flavour of {package?{package}|the library} that has {library}");
WORDS(install_development_name, "install the development package that adds the unversioned name {name}");
WORDS(install_development_package,
      "install the {is_static?static|development} package of lib{name}{machine? for {machine}}, or add its "
      "folder with -L");
WORDS(install_libraries, "install the system's {packages#package|packages}");
WORDS(install_library_package,
      "install the {libraries#package that has it|packages that have them}{is_found?|, and put "
      "{libraries#its folder|their folders} in LD_LIBRARY_PATH}");
WORDS(install_from_vendor, "install {product}, which only its maker hands out");
WORDS(install_unknown_package, "install the system's package that has {library}");
WORDS(find_package, "install the package that has it, which this finds");
WORDS(install_lighter_build, "replace {package} with {other}, which does without it");
WORDS(do_without_glibc_extension,
      "put that code under #ifdef __GLIBC__, or link a library that has it for musl");
WORDS(repair_wheel_again,
      "get the wheel again, or build it again and run auditwheel on the result: only that gives a library "
      "the name {library}");
WORDS(install_driver,
      "install the NVIDIA driver on the host; start a container with --gpus all, through the NVIDIA "
      "Container Toolkit");
WORDS(link_driver_stubs,
      "add the toolkit's lib64/stubs folder with -L, or make the symlink to the driver's library");
WORDS(install_cuda_library,
      "install the release that has {library}: from the CUDA toolkit, from conda, or as NVIDIA's "
      "wheel{wheel? {wheel}}");
WORDS(use_cpu_build, "use a build of {user:product} for the CPU");
WORDS(stop_preloading, "correct {library} in LD_PRELOAD or /etc/ld.so.preload, or take it out");
WORDS(name_other_tree, "if it is installed somewhere else, name that tree with --search");
WORDS(install_from_one_source,
      "install {one:product} and {other:product} from one source, so that they share one {runtime} library");
WORDS(rebuild_users_against, "rebuild what needs {copy} against {other}");

}  // namespace ldwhy::remedy
