#include "findings/facts/logs.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(judged_as_opened_by, "judged as opened by {program:path}, which the log names");
WORDS(judged_after, "judged after {library:path}, which the log shows to have been loaded");
WORDS(has_other_findings, "{file:path} has {count:other finding} that the log does not show");
WORDS(is_here_too,
      "{file:path} is on this machine{fault?, and fails here in another way: {fault}| and loads here, so the "
      "log is from other files, other variables, or a process that had loaded something else}.");
WORDS(may_be, "{name} may be {other}");
WORDS(line_break_hides,
      "A line break or a space hides where a name starts or ends: {doubts:either}. If so, the cause may be "
      "another: put the message on one line, and ask again.");
WORDS(name_is_cut_short, "The name is cut short{start?; it starts as {start}}.");
WORDS(symbol_is, "The symbol is {symbol:abi}.");
WORDS(name_shows_abi,
      "Its name shows that {user} was compiled {abi=for the old string ABI, _GLIBCXX_USE_CXX11_ABI=0|for the "
      "new string ABI, _GLIBCXX_USE_CXX11_ABI=1|against libc++, not libstdc++}.");
WORDS(has_version_here, "On this machine {library:full} has that version.");
WORDS(may_be_other_release, "So either nothing loads {library} there, or the copy there is another release.");
WORDS(command_has,
      "The command in the log has {flag}. A linker takes from a library only what the files before it need.");
WORDS(was_met_as_dependency,
      "The linker met it as another library's dependency, and takes no symbols from those.");
WORDS(assumes_fixed_address, "It has an {relocation} relocation, which assumes a fixed address.");
WORDS(file_is_for, "It is {is_machine?for {what}|a {what}-bit file}, and the process is not.");
WORDS(interpreter_is_absent, "the interpreter that {program} names does not exist");
WORDS(usual_absent_interpreter,
      "The file that is missing is not the program, but its loader or the program of its #! line. A build "
      "for glibc on Alpine or NixOS does that, and so does a script with CRLF line ends.");
WORDS(first_line_names,
      "{has_crlf?{script:path} has CRLF line ends, so the kernel looks for a name that ends in a carriage "
      "return|The first line of {script:path} names {program}, which does not exist}.");
WORDS(exists_only_elsewhere, "{what} exists only {is_x86?on x86|for another target or a newer compiler}");
WORDS(assumes_char_sign, "the code takes char to be {is_signed?|un}signed, and on this target it is not");
WORDS(fits_char_only_there,
      "{value} fits a char {is_negative?on x86, but not }on Arm, PowerPC, RISC-V or s390x{is_negative?|, but "
      "not on x86}.");
WORDS(is_serialized_as_bytes, "{type} can be serialized only on a little-endian machine");
WORDS(assumes_same_integers, "the code takes two integer types to be one, and on this target they differ");
WORDS(call_mixes_integers,
      "The call is {call}. size_t and int64_t are long on 64-bit Linux, but not on a 32-bit one.");
WORDS(nothing_fits_call, "nothing declared fits the call {call}");
WORDS(lacks_static_tls, "{library} needs static TLS, and too little is left when it is opened");
WORDS(usual_lack_of_tls,
      "It uses the initial-exec model for thread-local data. glibc keeps a small reserve for such libraries, "
      "which those opened earlier use up; musl keeps none.");
WORDS(uses_absent_instruction,
      "the code uses an instruction that this processor lacks, as a build with AVX or -march=native may");
WORDS(variable_has_other_size, "{symbol} has another size in its library than when {program} was linked");
WORDS(is_for_newer_macos, "a file was built for a newer macOS than the one that runs it");
WORDS(is_older_than_needed, "{library} is older than the one that its user was linked against");
WORDS(has_no_run_path_for_it, "a dependency is named by @rpath, and nothing gives a run path");
WORDS(moved_into_c_library, "Before glibc 2.34 such names were not in libc itself.");
WORDS(has_bad_signature, "macOS refuses a file for its code signature, which any edit voids");
WORDS(repeats_run_path, "a file has the same LC_RPATH twice, which macOS refuses from 15.4");
WORDS(usual_lack_of_init,
      "Python takes that name from the file's name. The file was renamed, built for Python 2, or hides the "
      "function.");
WORDS(module_is_absent, "{module} is not there in a form that this Python can import");
WORDS(usual_absent_module,
      "If it is an extension, it was built for another release of Python, whose tag is in the file's name, "
      "or it was never built, as when a source folder hides the installed package.");
WORDS(is_for_other_numpy, "an extension was built for another release of NumPy");
WORDS(usual_numpy_skew,
      "An extension that was built against NumPy 1 does not load under NumPy 2. The last frames of the "
      "traceback name it.");
WORDS(allocator_has_small_pages,
      "jemalloc was built for smaller pages than that machine has, as many aarch64 kernels do");
WORDS(has_two_openmp, "two OpenMP runtimes are in one process: {one} found {other} already at work");
WORDS(variable_only_hides, "KMP_DUPLICATE_LIB_OK only hides the message.");
WORDS(touched_beyond_end, "the process touched a mapped file beyond its end");
WORDS(usual_bus_error, "A library that is cut short does that, and so does a full /dev/shm.");
WORDS(crashed_somewhere, "the process crashed, and the line does not say where");
WORDS(usual_crash,
      "If it happens while libraries load, two copies of one runtime or a damaged file are common reasons.");
WORDS(refused_for_unknown_reason, "the loader refused {library}, for a reason that ldwhy does not know");
WORDS(generated_code_needs, "some generated code needs {host}{specifier}, and another release is installed");
WORDS(extension_did_not_load, "the compiled part of {package} did not load, and the package has hidden why");
WORDS(usual_swallowed_failure, "Most often it was built for another release or flavour of its framework.");
WORDS(is_for_other_cuda, "{package} and its framework were built for different releases of CUDA");
WORDS(package_lacks_file, "the package has no {name}");
WORDS(qt_plugin_did_not_load, "Qt's platform plugin {plugin} is there, and did not load");
WORDS(usual_qt_plugin_failure,
      "Most often it needs a system library that is not installed, or there is no display.");
WORDS(has_two_qts, "the process has libraries or plugins of two releases of Qt");
WORDS(native_method_is_absent, "no library that Java has loaded defines the native method {method}");
WORDS(usual_absent_native_method,
      "Its library was not loaded, is of another release than the class, or defines the function without "
      "extern \"C\".");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(make_sure, "to be sure, run this {of_build?in the build's folder|on the machine where it failed}");
WORDS(find_all_places, "to find every such place");
WORDS(see_all, "to see all");
WORDS(correct_first_line, "{program?install {program}, or|if it is a script,} correct the first line");
WORDS(convert_line_ends, "convert its line ends");
WORDS(guard_by_target,
      "{is_option?pass {what} only where the compiler accepts it, as check_cxx_compiler_flag tells|guard the "
      "include of {what} and its uses by the target, and add a portable path}");
WORDS(state_char_sign,
      "write {is_signed?signed char or int8_t, or compile with -fsigned-char|unsigned char or uint8_t}");
WORDS(serialize_by_field, "write an enum as its underlying integer, and a struct field by field");
WORDS(name_integer_type, "name the type in the call, as in std::min<size_t>(a, b), or cast the arguments");
WORDS(compare_candidates,
      "compare the call with the candidates that the compiler lists; a dependency of another release, or a "
      "type that differs on this target, can cause it");
WORDS(load_first, "import or load {library} before the others");
WORDS(lower_deployment_target, "update macOS, or use a build with a lower MACOSX_DEPLOYMENT_TARGET");
WORDS(add_macos_run_path,
      "link with -Wl,-rpath,FOLDER, or add the library's folder with install_name_tool -add_rpath");
WORDS(sign_again, "install it again, or sign it with codesign --force --sign - FILE");
WORDS(delete_repeated_run_path,
      "update its package, or remove the repeat with install_name_tool -delete_rpath");
WORDS(reinstall_with_interpreter,
      "reinstall the package with the interpreter that runs it, and run it from outside its source folder");
WORDS(upgrade_extension, "upgrade or rebuild the package that holds the extension");
WORDS(pin_numpy, "install the NumPy that it was built for, such as numpy<2");
WORDS(configure_page_size,
      "rebuild it with --with-lg-page=16, or for Rust with JEMALLOC_SYS_WITH_LG_PAGE=16");
WORDS(use_one_channel, "install the packages that bring them from one channel");
WORDS(reinstall_loaded, "reinstall the package that was being loaded");
WORDS(raise_shared_memory, "in a container, raise --shm-size");
WORDS(raise_file_limit, "raise the process's limit on open files, with ulimit -n");
WORDS(install_for_generated_code, "install the release of {host} that it was generated for");
WORDS(install_together, "install {package} and its framework in one command, from one index");
WORDS(debug_qt_plugins, "set QT_DEBUG_PLUGINS=1, and pass what Qt then prints to ldwhy explain");
WORDS(
    keep_one_qt,
    "take the other Qt out of LD_LIBRARY_PATH and QT_PLUGIN_PATH, or uninstall the package that bundles it");

}  // namespace ldwhy::remedy
