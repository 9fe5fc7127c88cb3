#pragma once

#include "findings/fact.hpp"

// How the packages of an environment suit each other, and the commands that change them.
namespace ldwhy::fact {

FACT(product, File file);
FACT(release_range, Text oldest, Text newest, bool may_be_older, bool may_be_newer);
FACT(releases_in, Text specifier);
FACT(built_for_release, Facts plugins, Text host, Fact releases, Owner installed, Text flavour);
FACT(pin_is_unmet, Owner package, Text requirement, Owner installed);
FACT(declares, Owner package, Text requirement);
FACT(version_names_host, Owner package, Text host, Text release);
FACT(has_builds_for, Owner package, Text host, Strings releases, Strings patterns);
FACT(constant_names_host, File file, Text host, Text release);
FACT(history_shows, File file, Text host, Fact releases, bool is_one_symbol);
FACT(is_newer_than_history, Owner host, Text newest);
FACT(flavours_differ, Owner plugin, Text flavour, Owner host, Text host_flavour);
FACT(looks_for_old_core, File file, Text host);
FACT(message_shows, Text host, Text specifier, File file);
FACT(requirements_are_absent, Owner package, Strings requirements);
FACT(comes_with, Text library, Text package);
FACT(has_lost_files, Owner package, Number count, File first);
FACT(usual_loss);
FACT(needs_system_libraries, File user, Strings libraries);
FACT(is_opened_on_request);
FACT(package_looks_itself, Text library);
FACT(other_alternative_is_taken, File file);
FACT(no_alternative_loads, Owner package, Text pattern, Number count);
FACT(alternative_lacks, File file, Strings lacking);
FACT(is_hidden_by, File folder, Owner package, Text module);
FACT(has_no_compiled_parts, File folder, File installed);
FACT(was_never_built, Text module, File folder);
FACT(has_only_source, File source);
FACT(is_for_other_interpreter, Owner package, Text version, Text running);
FACT(lies_in, File folder);
FACT(import_order_matters, Text first, Text second, Text library);
FACT(takes_system_copy, File user, File copy, File own, File victim, Text version);
FACT(would_break, Owner newcomer, Fact harm);
FACT(would_replace, Owner newcomer, Text requirement, Owner host, Owner other, Text pin);
FACT(has_no_such_build, Text name, Text host, Text release);
FACT(builds_are_for, Strings releases);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Install, keep_host, Owner host, Strings plugins, bool searches, Strings others);
REMEDY(Install, move_host, Text host, Strings plugins, Strings others, Strings bystanders);
REMEDY(Install, restore_conda_host, Owner host);
REMEDY(Install, meet_requirements, Owner package);
REMEDY(Install, install_host_release, Text host);
REMEDY(Rebuild, make_again, File file, Text host, bool is_generated);
REMEDY(Configure, leave_checkout, File folder);
REMEDY(Configure, take_off_python_path, File folder);
REMEDY(Install, build_in_place, File folder);
REMEDY(Install, install_for_this_python, Owner package);
REMEDY(Install, install_with_extension, Owner package);
REMEDY(Configure, import_before, Text first, Text second);
REMEDY(Install, take_from_conda, Owner package);
REMEDY(Install, use_listed_release, Text host, Text release);

}  // namespace ldwhy::remedy
