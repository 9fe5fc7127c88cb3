#include "findings/facts/hosts.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(fails_unexplained, "{file} will not load, for a reason that ldwhy cannot name");
WORDS(judged_as_linked, "judged as linked to a program, because dlopen would refuse it");
WORDS(judged_in_bare_program,
      "judged as opened with RTLD_NOW by a program that has loaded only the C library; --host names another");
WORDS(judged_in_interpreter,
      "judged as opened by the interpreter {python:path}; --python or --host names another");
WORDS(python_is_trusted,
      "{install?{install} has no interpreter, so Py symbols are taken on trust|no interpreter for it is "
      "here, so its Py symbols are taken on trust; --python names one}");
WORDS(judged_as_plugin,
      "judged as a plugin of {is_program?{host:path}, which has what it lacks; --host names another|{host}, "
      "which opens files in that folder}");
WORDS(judged_after_preload, "judged after {library}, which {package} opens with RTLD_GLOBAL");
WORDS(loaded_already,
      "taken to be loaded already, {is_imported?by the import of|from the required package} {package}: "
      "{libraries}");
WORDS(judged_after_import,
      "judged after import {package}, since it is linked to {library} of that installed package");
WORDS(loaded_with, "taken to be loaded {for_symbols?together }with {libraries}, since {reason}");
WORDS(brings_together, "{file} {by_name?opens them by name|is linked to them all}");

WORDS(comes_from_requirement, "{library} is taken to come from a requirement that is not here ({packages})");
WORDS(no_requirement_is_tied,
      "nothing ties what is missing to the requirements that are not here ({packages}); --python names an "
      "environment that has them");
WORDS(passed_over, "passed over in {input}, as no code to be loaded here: {files}");
WORDS(is_loader_itself, "the loader itself");
WORDS(is_outranked, "{by_loaded?is not looked for, because the name is already loaded|comes later}");
WORDS(host_needs_itself, "{install} needs {library} itself, which is taken to be there wherever it runs");
WORDS(pythons_differ, "{plugin} is for Python {version}, and {install} for Python {versions}");
WORDS(wheel_is_refused, "{wheel} is tagged {tags}, and {install} is for Python {releases}");
WORDS(judged_by_files,
      "{plugin} is judged by {use_host?its files that use the host|all its files, as none is linked to the "
      "host}: {files}");
WORDS(is_tied_to_flavour, "{plugin} is tied to one flavour of its host by {libraries}");
WORDS(marks_flavour,
      "{library} {tie=|has a hash in its name|is split off in only some installs|is split off in none of "
      "these installs}{is_used?, and is used}{is_unused?, and is never used}.");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(take_host_for_python, "take the build of the host for Python {version}");
WORDS(link_by_name,
      "leave {needless:all} off its link: depend, by soname, on exactly the libraries that define what it "
      "uses, as ldwhy_link_by_name does");

}  // namespace ldwhy::remedy
