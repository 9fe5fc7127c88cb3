#include "findings/facts/windows_python.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(redistributable_is_trusted,
      "the Visual C++ redistributable is taken to be installed; ldwhy needs says which release");
WORDS(comes_with_interpreter,
      "{library} is taken to come with the interpreter, which is not here; --python names one");
WORDS(venv_has_no_home,
      "{launcher:path} starts the Python that pyvenv.cfg names as its home, which is not on this machine; "
      "--root names the top of the Windows drive");
WORDS(folder_is_added, "judged with the folder {folder:path}, which {source:path} adds");
WORDS(is_opened_first, "judged after {library}, which {source:path} opens first");
WORDS(is_opened_with,
      "judged as {source:path} opens it, {search=with its own folder|without its own folder|by the standard "
      "search|by the standard search from its own folder}");
WORDS(adds_unknown_folder,
      "{source:path} adds a folder that ldwhy cannot work out, which may hold what is missing; ldwhy import "
      "shows what happens, and --dll-directory names the folder");
WORDS(is_there_for_plugin,
      "taken to be loaded already by the part of its package that opens it: {libraries}");
WORDS(judged_as_activated, "judged with its environment activated, which puts on PATH: {libraries}");
WORDS(conflicts_with_python, "{module} is linked to {library}, and this is Python {version}");
WORDS(refuses_other_dll, "That library is found, and Python then refuses the module.");
WORDS(wheel_relies_on, "The wheel does not hold it, so it works only on machines that have {product}.");
WORDS(runs_only_on_request, "It is a program that the package carries, and no import starts it.");
WORDS(import_order_spoils_runtime, "importing {first} before {second} gives {second} too old a {library}");
WORDS(imports_in_that_order,
      "{package} imports {first} before {second}, which then gets too old a C++ runtime");
WORDS(
    brings_old_runtime,
    "{first} loads {copy:path}, of release {version}, and the first copy serves the whole process. {victim} "
    "was built with toolset {toolset}.");
WORDS(links_other_python,
      "{module} is linked to {library}, which not every Python that installs a {tag} wheel has");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(bundle_dlls, "if the wheel is yours, bundle the library in it");
WORDS(build_for_windows_tag, "build it with a Python for {tag}, or tag the wheel for the module's platform");

}  // namespace ldwhy::remedy
