#include "findings/facts/advice.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(stated, "{clause}.");
WORDS(is_no_cure, "{action} is no cure: {harm}.");
WORDS(to_follow, "To {advice}");
WORDS(to_run, "To run {command}");
WORDS(to_prepend, "To put {path:path} in {variable}");
WORDS(to_edit, "In {file}, to {edits:and}");
WORDS(edit,
      "{kind=add the dependency {value}|drop the dependency {value}|depend on {value} instead of {old}|put "
      "{value} {replaces?in the run path instead of {old:quoted}|{goes_first?first|last} in the run "
      "path}|clear the executable-stack flag}");
WORDS(must_come_last, "The library must come after the others, and patchelf puts it first, where {harm}.");
WORDS(for_other_user, "for {program:path}, {harm}");
WORDS(would_not_take, "the loader would still not take {library:path}");
WORDS(would_fail_alike, "the loader would fail in the same way");
WORDS(would_fail, "{error?the loader would say \"{error}\"|{file} would no longer load}");
WORDS(would_not_find, "{user} would no longer find {library}");
WORDS(would_load,
      "{user} would load {library:path}{meant? instead of {meant:path}|, which may not be the copy that was "
      "meant}");
WORDS(would_load_both, "{one:path} would be loaded as well as {other:path}");
WORDS(would_mix_c_libraries, "{part:path} would be mixed with {libc:path}, which is of another C library");
WORDS(would_bind_elsewhere,
      "{user} would get {symbol:name} from {after?{after:path}|nowhere} instead of "
      "{before?{before:path}|doing without}");
WORDS(constructors_would_not_run,
      "the constructors of {library} would no longer run{user? before those of {user}}");
WORDS(dlsym_would_not_see, "{user}, which calls dlsym, would no longer see {library}");
WORDS(later_load_differs,
      "what {user} loads later would get {after?{after:path}|nothing} instead of {before:path}");
WORDS(could_be_replaced, "whoever can write to {place:path} could run code with the privileges of {program}");
WORDS(has_appended_data,
      "{file} has {bytes:byte} appended, a payload or a signature that an edit would strand");
WORDS(has_pyinstaller_archive, "{file} ends with a PyInstaller archive, which an edit would strand");
WORDS(is_signed,
      "{file} is signed {how=in its section|by|in its attribute} {where}, and an edit would void that");
WORDS(may_have_supplied,
      "it may have supplied {symbol:name}, which {user} {is_hook?lets others replace|would now {definer?get "
      "from {definer}|do without}}");
WORDS(replaces_c_functions, "such a library replaces functions of the C library");
WORDS(damage_hides_use, "a damaged symbol table hides what it supplied");

}  // namespace ldwhy::fact

namespace ldwhy::remedy {

WORDS(link_with_run_path,
      "link {user} with {flag}{remark=|, before its other run paths|, after its other run paths|, in single "
      "quotes, and with $$ in a Makefile}");
WORDS(as_last_library, "{advice}; it must be the last library");
WORDS(use_fix,
      "without rebuilding, use ldwhy fix{patchelf=|, or|; patchelf would drop the file's capabilities}");
WORDS(then_use_fix, "{advice}, then use ldwhy fix");
WORDS(patch, "without rebuilding");

}  // namespace ldwhy::remedy
