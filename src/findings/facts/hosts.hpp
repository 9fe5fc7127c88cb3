#pragma once

#include "findings/fact.hpp"

// What is assumed of the process that a file is meant for, and how a plugin is tied to its host.
namespace ldwhy::fact {

FACT(fails_unexplained, File file);
FACT(judged_as_linked);
FACT(judged_in_bare_program);
FACT(judged_in_interpreter, File python);
FACT(python_is_trusted, Text install);
FACT(judged_as_plugin, File host, bool is_program);
FACT(judged_after_preload, File library, Text package);
FACT(loaded_already, Strings libraries, Text package, bool is_imported);
FACT(judged_after_import, Text package, Text library);
FACT(loaded_with, Strings libraries, bool for_symbols, Fact reason);
FACT(brings_together, File file, bool by_name);

FACT(comes_from_requirement, Text library, Strings packages);
FACT(no_requirement_is_tied, Strings packages);
FACT(passed_over, Text input, Strings files);
FACT(is_loader_itself);
FACT(is_outranked, bool by_loaded);
FACT(host_needs_itself, Text install, Text library);
FACT(pythons_differ, File plugin, Text version, Text install, Strings versions);
FACT(wheel_is_refused, Text wheel, Strings tags, Text install, Strings releases);
FACT(judged_by_files, Text plugin, Strings files, bool use_host);
FACT(is_tied_to_flavour, File plugin, Strings libraries);
FACT(marks_flavour, Text library, Number tie, bool is_used, bool is_unused);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Install, take_host_for_python, Text version);
REMEDY(Rebuild, link_by_name, Strings needless);

}  // namespace ldwhy::remedy
