#include "findings/facts/other_builds.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::fact {

WORDS(other_build_defines,
      "{copy:path} defines {symbols#it|them}, but is another build of this library, and so not one to link "
      "to.");

}  // namespace ldwhy::fact
