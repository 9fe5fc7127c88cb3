#pragma once

#include "findings/fact.hpp"

// What `ldwhy fix` does, and why it declines.
namespace ldwhy::fact {

FACT(is_edited, File file, Facts edits, bool is_done);
FACT(reinstalling_undoes, Owner package);
FACT(original_is_kept, File backup, bool was_privileged);
FACT(nothing_was_changed, Number failing);
FACT(fix_declines, Fact objection);
FACT(library_is_not_here);
FACT(copy_must_be_chosen);
FACT(loss_is_for_good);
FACT(cure_lies_outside);
FACT(takes_another_build);
FACT(cause_is_uncertain, bool is_likely);
FACT(stack_may_be_used);
FACT(is_backup, File file);
FACT(belongs_to_system, File file);
FACT(is_not_editable, bool is_in_archive);
FACT(trial_failed, File worsened);
FACT(patchelf_is_absent);
FACT(patchelf_failed, Text option, Number status, Text complaint);
FACT(copy_is_unsound, Text damage);

}  // namespace ldwhy::fact
