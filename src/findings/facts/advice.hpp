#pragma once

#include "findings/fact.hpp"

// What trying a cure in the model shows.
namespace ldwhy::fact {

FACT(stated, Fact clause);
FACT(is_no_cure, Fact action, Fact harm);
FACT(to_follow, Fact advice);
FACT(to_run, Text command);
FACT(to_prepend, File path, Text variable);
FACT(to_edit, File file, Facts edits);
FACT(edit, Number kind, Text value, bool replaces, Text old, bool goes_first);
FACT(must_come_last, Fact harm);
FACT(for_other_user, File program, Fact harm);
FACT(would_not_take, File library);
FACT(would_fail_alike);
FACT(would_fail, File file, Text error);
FACT(would_not_find, File user, Text library);
FACT(would_load, File user, File library, File meant);
FACT(would_load_both, File one, File other);
FACT(would_mix_c_libraries, File part, File libc);
FACT(would_bind_elsewhere, File user, Symbols symbol, File after, File before);
FACT(constructors_would_not_run, File library, File user);
FACT(dlsym_would_not_see, File user, File library);
FACT(later_load_differs, File user, File after, File before);
FACT(could_be_replaced, File place, File program);
FACT(has_appended_data, File file, Number bytes);
FACT(has_pyinstaller_archive, File file);
FACT(is_signed, File file, Number how, Text where);
FACT(may_have_supplied, Symbols symbol, File user, bool is_hook, File definer);
FACT(replaces_c_functions);
FACT(damage_hides_use);

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

REMEDY(Rebuild, link_with_run_path, File user, Text flag, Number remark);
REMEDY(Rebuild, as_last_library, Fact advice);
REMEDY(EditBinary, use_fix, Number patchelf);
REMEDY(EditBinary, then_use_fix, Fact advice);
REMEDY(EditBinary, patch);

}  // namespace ldwhy::remedy
