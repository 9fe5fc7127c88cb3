#include "findings/facts/repairs.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(is_edited, "{is_done?edited|would edit} {file:path}: {edits:steps}");
WORDS(reinstalling_undoes, "Reinstalling {package:full} undoes it.");
WORDS(original_is_kept, "The original is kept as {backup:path}{was_privileged?, without its privileges}.");
WORDS(nothing_was_changed,
      "nothing was changed; --write makes these edits, after which {failing?{failing:file} will still "
      "fail|all will load}");
WORDS(fix_declines, "ldwhy fix declines: {objection}.");
WORDS(library_is_not_here,
      "the library that it needs is not here, and another release cannot stand in for it");
WORDS(copy_must_be_chosen, "which copy to keep is not for an edit of one file to decide");
WORDS(loss_is_for_good, "what the file has lost cannot be made up");
WORDS(cure_lies_outside, "the cure lies outside the file");
WORDS(takes_another_build, "it takes another build, not an edit of the dependencies or the run path");
WORDS(cause_is_uncertain, "the cause is {is_likely?only likely|not known}");
WORDS(stack_may_be_used,
      "some code does run on the stack, so the flag is cleared only with --clear-executable-stack");
WORDS(is_backup, "{file:path} is a backup");
WORDS(belongs_to_system, "{file:path} belongs to the system, and is edited only if it is named");
WORDS(is_not_editable,
      "it {is_in_archive?lies inside an archive; unpack that first|is not a sound dynamic ELF file}");
WORDS(trial_failed,
      "the edit was tried on a copy, and {worsened?made {worsened:path} worse|the finding stayed}");
WORDS(patchelf_is_absent, "the patchelf program is not installed");
WORDS(patchelf_failed, "patchelf {option} failed with status {status}: {complaint}");
WORDS(copy_is_unsound, "in the copy that patchelf made, {damage}");

}  // namespace ldwhy::fact
