#include "report/samples.hpp"

#include "report/words/wording.hpp"

namespace ldwhy::samples {

WORDS(advice, "{text}");
WORDS(patch, "without rebuilding");
WORDS(lists, "{file}:{line} lists it");
WORDS(because, "That is because {reason}.");

}  // namespace ldwhy::samples
