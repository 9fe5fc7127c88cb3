#include "findings/facts/python.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(python_release, "{version?Python {version}|{tag}}");
WORDS(built_for_python, "{file} was built for {built_for}, and this is {is_pypy?PyPy|Python} {version}");
WORDS(has_python_tag,
      "Its name carries the tag {tag}, and {python:path} looks for {module}{suffix}. Renaming it is no cure: "
      "the binary interface changes with each release of Python.");
WORDS(needs_gil, "{file} was built for a Python with the GIL, and would crash the free-threaded {version}");
WORDS(has_old_object_header,
      "{is_abi3?It is an abi3 module|It counts references as such a build does}, and objects have another "
      "layout without the GIL. The loader finds all its symbols all the same.");
WORDS(belies_python_tag,
      "{file} carries the tag {own_tag}, which not every Python that installs a {tag} wheel imports");
WORDS(lacks_init_function, "{file} cannot be imported, because it does not export PyInit_{module}");
WORDS(has_init_functions,
      "It exports {names?{names}, and Python derives that name from the file's|no PyInit_ function at all}.");
WORDS(for_other_python, "{user} was built for another Python than {version?{version}|the one that loads it}");
WORDS(python_lacks, "{runtime:full} supplies Python's C API, and lacks {symbols}.");
WORDS(needs_libpython, "{user} needs {library}, which this Python lacks");
WORDS(python_is,
      "{runtime:full} {is_same?has the runtime linked in, and no shared library of it|is Python {version}}.");
WORDS(package, "{package:full}");
WORDS(has_several_owners,
      "{count} packages own {file}, and the copy that is left does not suit {user?{user}|its dependencies}");
WORDS(each_installed,
      "{owners} each installed {file:path}; the last to be installed wins.{last? By its size, the file is "
      "that of {last}.}");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(install_for_python, "install a build of {package} for this interpreter");
WORDS(rebuild_for_python,
      "rebuild {file} with {python?{python:path}|the interpreter that runs it} and its headers");
WORDS(use_python, "use it with {release?{release}|the release of Python that it was built for}");
WORDS(use_python_with_gil, "use it with a Python that has the GIL");
WORDS(match_python_tag,
      "{is_stable?build the module for the stable ABI of the wheel's oldest Python|build the module with the "
      "Python that the wheel is tagged for}, or tag the wheel for the module's Python");
WORDS(load_python_globally, "if a program embeds Python, have it load libpython with RTLD_GLOBAL");
WORDS(link_without_libpython,
      "link {file} without libpython, as CMake's Python::Module does: an extension takes those symbols from "
      "the interpreter");
WORDS(define_init_function,
      "define PyInit_{module} with PyMODINIT_FUNC, which gives it C linkage and keeps it visible");
WORDS(open_with_ctypes, "if it is a plain library, open it with ctypes");
WORDS(rename_module,
      "call the module {module} in its source (PYBIND11_MODULE, or the PyInit_ function) and rebuild it");
WORDS(rename_file, "name the file {module}{suffix}, and import that");
WORDS(remove_all_owners,
      "remove them all, since removing one deletes the shared files, and then install only the one that is "
      "needed");

}  // namespace ldwhy::remedy
