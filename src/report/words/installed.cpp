#include "findings/facts/installed.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(product, "{file:release}");
WORDS(release_range,
      "{may_be_older?{newest} or older|{oldest}{may_be_newer? or newer|{newest? to {newest}}}}");
WORDS(releases_in, "{specifier}");
WORDS(built_for_release,
      "{plugins} {plugins#was|were} built for {releases?{host} {releases}|other releases of {host}}"
      "{installed?, and {installed:release}{flavour?+{flavour}} is installed}");
WORDS(pin_is_unmet, "{package:release} requires {requirement}, and {installed:release} is installed");
WORDS(declares, "{package:release} requires {requirement}.");
WORDS(version_names_host, "The version of {package:release} names {host} {release}.");
WORDS(has_builds_for, "{package} has {patterns} only for {host} {releases:all}.");
WORDS(constant_names_host, "{file:path} names {host} {release}.");
WORDS(history_shows,
      "Only {host} {releases} exports {is_one_symbol?that name|all that {file:product} takes from {host}}.");
WORDS(is_newer_than_history,
      "{host:release} is newer than ldwhy's history of its symbols, which ends at {newest}.");
WORDS(flavours_differ, "{plugin} is the build for {flavour}, and {host} that for {host_flavour}.");
WORDS(looks_for_old_core,
      "{file} was compiled with the headers of {host} 1, whose C interface {host} 2 lacks.");
WORDS(message_shows, "By the message, {file} needs {host}{specifier}.");
WORDS(requirements_are_absent,
      "{package:release} requires {requirements}, which {requirements#is|are} not installed");
WORDS(comes_with, "{library} comes with {package}.");
WORDS(has_lost_files,
      "{package:release} is installed, but {first:path}{count? and {count:other file} are| is} gone");
WORDS(usual_loss,
      "Its record lists what it installed. Uninstalling another package with the same files takes them too.");
WORDS(needs_system_libraries, "{user:product} needs {libraries}, which are not installed");
WORDS(package_looks_itself,
      "Its package looks for {library} itself, with ctypes; ldwhy import shows whether it finds that.");
WORDS(is_opened_on_request, "Its package opens it only on request, so no import fails of this.");
WORDS(other_alternative_is_taken,
      "It is one of several alternatives, and {file?{file} serves here|is not the one that is asked for}.");
WORDS(no_alternative_loads,
      "{package} can load none of its {count} builds of {pattern}, of which one is enough");
WORDS(alternative_lacks, "{file} lacks {lacking}.");
WORDS(is_hidden_by, "the folder {folder:path} hides the installed {package:release}, and lacks {module}");
WORDS(has_no_compiled_parts,
      "Python finds {folder:path} before {installed:path}, which has the compiled parts.");
WORDS(was_never_built, "the extension {module} was never built: {folder:path} has no file for it");
WORDS(has_only_source, "Only {source} is there.");
WORDS(is_for_other_interpreter,
      "{package:release} is installed for Python {version}, and this is Python {running}");
WORDS(lies_in, "It lies in {folder:path}.");
WORDS(import_order_matters, "once {first} is imported, {second} gets the system's {library} and fails");
WORDS(takes_system_copy,
      "{user} loads {copy:path} instead of {own:path}, and that lacks {version}, which {victim} needs.");
WORDS(would_break, "after installing {newcomer:release}: {harm}");
WORDS(would_replace,
      "{newcomer:release} requires {requirement}, so installing it replaces {host:release}, of which "
      "{other:release} requires {pin}");
WORDS(has_no_such_build,
      "the package was not built for {host?{host}|the release} {release}: it has no {name}");
WORDS(builds_are_for, "Those beside it are for {releases:all}.");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(
    keep_host,
    "keep {host}, and {searches?let the installer look for|install} the {plugins#build|builds} of {plugins} "
    "for it{others?; {others} {others#pins|pin} that and may change too}");
WORDS(move_host,
      "install the {host} that {plugins} {plugins#was|were} built for{others?, with {others} to match}"
      "{bystanders?; {bystanders} must then be built for it too}");
WORDS(restore_conda_host, "pip has replaced conda's {host:release}: put it back");
WORDS(meet_requirements, "install what {package} requires");
WORDS(install_host_release, "install the release of {host} that it was built for");
WORDS(
    make_again,
    "{is_generated?generate {file} again, with the compiler of|rebuild {file} against} the installed {host}");
WORDS(leave_checkout, "run Python from another folder than {folder:path}");
WORDS(take_off_python_path, "take {folder:path} out of PYTHONPATH");
WORDS(build_in_place, "build the package in {folder:path}");
WORDS(install_for_this_python, "install {package} for this interpreter");
WORDS(install_with_extension,
      "install {package} again, with a compiler and the headers that it needs at hand");
WORDS(import_before, "import {first} before {second}");
WORDS(take_from_conda, "install {package} with conda instead of pip");
WORDS(use_listed_release,
      "install a release of {host?{host}|its host} that it has a library for{release?, such as {release}}");

}  // namespace ldwhy::remedy
