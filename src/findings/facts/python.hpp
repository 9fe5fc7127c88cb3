#pragma once

#include "findings/fact.hpp"

// What stops an import.
namespace ldwhy::fact {

FACT(python_release, Text version, Text tag);
FACT(built_for_python, File file, Fact built_for, Text version, bool is_pypy);
FACT(has_python_tag, Text tag, File python, Text module, Text suffix);
FACT(needs_gil, File file, Text version);
FACT(has_old_object_header, bool is_abi3);
FACT(belies_python_tag, File file, Text own_tag, Text tag);
FACT(lacks_init_function, File file, Text module);
FACT(has_init_functions, Strings names);
FACT(for_other_python, File user, Text version);
FACT(python_lacks, File runtime, Symbols symbols);
FACT(needs_libpython, File user, Text library);
FACT(python_is, File runtime, Text version, bool is_same);
FACT(package, Owner package);
FACT(has_several_owners, Number count, File file, File user);
FACT(each_installed, Facts owners, File file, Owner last);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Install, install_for_python, Owner package);
REMEDY(Rebuild, rebuild_for_python, File file, File python);
REMEDY(ChangeSystem, use_python, Fact release);
REMEDY(ChangeSystem, use_python_with_gil);
REMEDY(Rebuild, match_python_tag, bool is_stable);
REMEDY(EditSource, load_python_globally);
REMEDY(Rebuild, link_without_libpython, File file);
REMEDY(EditSource, define_init_function, Text module);
REMEDY(EditSource, open_with_ctypes);
REMEDY(EditSource, rename_module, Text module);
REMEDY(Configure, rename_file, Text module, Text suffix);
REMEDY(Install, remove_all_owners);

}  // namespace ldwhy::remedy
