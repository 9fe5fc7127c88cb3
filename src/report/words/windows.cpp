#include "findings/facts/windows.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(judged_in_bare_windows_program,
      "judged as opened the way Python opens an extension, by a program that has loaded only Windows' own "
      "libraries; --host names another");
WORDS(judged_on_new_windows,
      "judged for a new installation of Windows 10 or 11, without any redistributable; --root names a real "
      "one");
WORDS(judged_as_plugin_of,
      "judged as opened by {program:path}, which brings its {library}; --host names another");
WORDS(is_delayed, "It loads all the same: {library} is a delayed import, which fails at its first call.");
WORDS(is_forwarded_to, "{forwarder} forwards what is asked of it to {library}.");
WORDS(path_is_not_used,
      "That folder is on PATH, but PATH is not searched for {opened}, as it is for no extension since Python "
      "3.8.");
WORDS(folder_is_not_used, "Windows looks only in {rules:all}.");
WORDS(only_opened_folder_counts, "It lies beside {user}, but the folder that counts is that of {opened}.");
// In the order of DllSource::Kind.
WORDS(
    is_of_product,
    "{library} {kind=|comes with {product}, which a new Windows lacks|is a debug runtime, which only Visual "
    "Studio installs and which may not be passed on|is part of the runtime of mingw's compiler|is part of "
    "{product}, and comes with neither Windows nor the driver|comes with {product}, and with no wheel or "
    "toolkit|is part of {product}, which some editions of Windows lack|comes with {product}}.");
WORDS(is_unknown_contract, "{name} is an API set, which is no file, and this Windows does not implement it.");
WORDS(is_part_of_windows, "{library} is part of Windows 10 and 11, and this Windows lacks it.");
WORDS(is_part_of_python, "{library} is part of Python, and belongs beside the interpreter.");
WORDS(needs_assembly,
      "The manifest of {user} asks for it as a side-by-side assembly, so a loose copy does not count.");
WORDS(is_for_other_windows, "{file} is for {platform}, but the process is Windows on {machine}");
WORDS(windows_does_not_run, "{file} is for {machine}, which this Windows does not run");
WORDS(holds_no_windows_code, "{file} is {is_text?text, }not a Windows program or DLL");
WORDS(sections_reach, "By PointerToRawData and SizeOfRawData its sections reach to byte {extent}.");
WORDS(is_taken_as_loaded,
      "{winner:full} was loaded first{requester?, for {requester:path}}, and Windows answers a name with the "
      "module that has it, from whatever folder.");
WORDS(comes_later, "{copy:full} has what is missing, but comes later in the search.");
WORDS(lacks_exports, "{library:full} does not export {symbols}.");
WORDS(has_file_version, "{file:path} is version {version}.");
WORDS(would_break_other_user, "{copy:path} cannot take its place, since it lacks what {user:path} needs.");
WORDS(runtime_is_older,
      "{user} was built with Visual C++ {needed}, and gets {runtime} of {present}, which is older");
WORDS(
    older_runtime_harms,
    "Every import is found, but {crashes?code from 14.40 on crashes in an older runtime when it locks a "
    "std::mutex; during a load, that shows as error 1114|Microsoft supports only a runtime that is as new as "
    "the compiler, and an older one can crash}.");
WORDS(needs_python_dll, "{user} needs {library}, but the interpreter is {version?Python {version}|another}");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(install_product, "install {product}{address? ({address})}");
WORDS(install_dll_package,
      "install the package that has {library}{is_found?|, and give its folder to os.add_dll_directory}");
WORDS(obtain_dll,
      "get {library} from whoever made {user:product}, and put it {is_delayed?in a folder on PATH|beside "
      "{user}}");
WORDS(install_and_add_folder,
      "install what has {library}, and open it by its full path or give its folder to os.add_dll_directory");
WORDS(repair_python, "repair or reinstall Python; if it is embedded in a program, ship {library} with that");
WORDS(update_product, "update {product}{address? ({address})}");
WORDS(install_for_windows, "install or build the {file} for {machine?Windows on {machine}|this Windows}");
WORDS(use_newer_windows, "run it on a later release or a fuller edition of Windows");
WORDS(repair_windows, "if it was there once, restore it, as administrator");
WORDS(build_for_release, "use a release build of {user:product}, compiled with /MD and not /MDd");
WORDS(link_mingw_statically, "link {user} with -static");
WORDS(rename_private_copy,
      "give one of the copies of {library} a name of its own, as delvewheel does, or use them in separate "
      "processes");
WORDS(build_for_older_runtime, "compile {user} with /D_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR");
WORDS(copy_mingw_runtime, "copy {library} from the compiler that built {user}, and put it beside that file");
WORDS(
    add_dll_directory,
    "{is_python?call os.add_dll_directory({literal}) before the import|have the program call AddDllDirectory "
    "for {literal} first}");
WORDS(put_on_path, "put {folder:path} first on PATH");
WORDS(copy_beside, "copy {libraries} beside {user}");
WORDS(replace_copy, "put that copy in the place of {winner:path}");
WORDS(set_copy_aside,
      "{next?|install the newest release of {product}, then }set {old:path} aside{next?, so that {next:path} "
      "is used}");
WORDS(allow_reading, "allow this user to read and run it, and see whether a virus scanner holds it");

}  // namespace ldwhy::remedy
