#include "findings/facts/windows_logs.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(some_dll_is_absent,
      "{is_there?a DLL that {subject} needs|{subject}, or a DLL that it needs,} was not found, and Windows "
      "does "
      "not say which");
WORDS(dll_is_not_in_folder, "{library} was opened in {folder:path}, which has no such file");
WORDS(usual_absent_dll,
      "Most often it is {is_of_cuda?a DLL of CUDA, cuDNN or TensorRT, of which another release or none is "
      "installed|a DLL of the Visual C++ redistributable or of CUDA, or one in a folder that is not "
      "searched}.{ignores_path? Since Python 3.8, PATH is not searched for an extension's DLLs.}");
WORDS(usually_lacks, "In public reports about {subject} it is most often {library}, from {product}.");
WORDS(
    some_dll_lacks_export,
    "a DLL that {subject} uses was found, and lacks {is_ordinal?an ordinal|a function} that is asked of it");
WORDS(usual_lack_of_export,
      "Either the two were built for different releases, or another copy of that DLL was found or loaded "
      "first.");
WORDS(entry_point_is_absent, "a DLL was found, and does not export {symbol}");
WORDS(dialog_names_importer,
      "{user:path} is the file that asks for it: Windows does not name the DLL that lacks it.");
WORDS(some_file_is_foreign,
      "{subject}, or a DLL that it needs, is not for the machine that the process is for");
WORDS(usual_bad_format,
      "Most often 32-bit and 64-bit files are mixed. A file for Linux, a script, or a download that was cut "
      "short gives the same error.");
WORDS(some_dll_failed_to_start, "{subject}, or a DLL that it needs, was found and failed as it started");
WORDS(usual_failed_start,
      "Most often msvcp140.dll is older than the compiler that built it: the system's copy, or one that a "
      "package such as PyQt5 has loaded first. A processor without AVX gives the same error.");
WORDS(some_assembly_is_absent,
      "the manifest of {subject}, or of a DLL that it needs, asks for an assembly that is not installed");
WORDS(usual_absent_assembly, "Most often that is the Visual C++ 2005 or 2008 redistributable.");
WORDS(commit_limit_is_reached, "Windows could not commit the memory to load {subject}");
WORDS(
    usual_commit_limit,
    "No file is at fault. Each process that loads CUDA's large DLLs is charged for them, as each worker of a "
    "data loader is.");
WORDS(access_is_denied, "Windows denied access to {subject}, or to a DLL that it needs");
WORDS(policy_blocks, "a policy of that Windows blocks {subject}, or a DLL that it needs");
WORDS(usual_policy,
      "Smart App Control and App Control for Business refuse code that is unsigned or little known, as most "
      "wheels' is. Event Viewer's CodeIntegrity log names the file.");
WORDS(windows_refused,
      "Windows did not load {subject}, {error?with error {error}|for a reason that ldwhy cannot read}");
WORDS(extension_is_for_python,
      "an extension needs {library}{version?, so it was built for Python {version}}, and the interpreter is "
      "another");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(install_later_release,
      "install a later release of the package; torch 2.4.0 has this fault, and 2.4.1 does not");
WORDS(restore_dll, "reinstall what brings {library}, or correct the path that is opened");
WORDS(install_matching_dlls, "install releases that were built for one another, from one source");
WORDS(install_for_one_machine, "install the program and all its DLLs for one machine, such as x64");
WORDS(import_it_first, "load it before any package that brings its own msvcp140.dll");
WORDS(use_fewer_processes, "start fewer processes, as with num_workers=0");
WORDS(reach_dll_folder, "put {folder:path} on PATH; for a Python extension, give it to os.add_dll_directory");
WORDS(enlarge_paging_file, "enlarge the paging file, or free the disk that holds it");
WORDS(ask_for_exception, "ask whoever manages the machine to allow the file, or use a signed build");

}  // namespace ldwhy::remedy
