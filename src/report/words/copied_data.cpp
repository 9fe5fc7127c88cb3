#include "findings/facts/copied_data.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(copy_has_other_size,
      "{program} keeps {kept:byte} for its copy of {symbol:full}, which has {bytes} in {library:full}.");
WORDS(
    uses_short_copy,
    "{user} uses that copy too, so it starts, and then reads and overwrites whatever lies behind the copy.");
WORDS(may_read_past_copy,
      "It starts, and {program} reads wrong data if it goes by a count or an end mark from the library.");
WORDS(
    virtual_calls_go_astray,
    "The class has {has_grown?gained|lost} virtual functions or bases, so it starts, and then a virtual call "
    "crashes or reaches the wrong function.");
WORDS(meets_other_layout, "{program} was built for another copy of {library} than the one that is loaded");

}  // namespace ldwhy::fact
