#include "findings/facts/decoration.hpp"

#include "report/words/wording.hpp"

namespace ldwhy {
namespace fact {

WORDS(conventions_differ,
      "{user} and {library} disagree on a function's calling convention, or on the size of its parameters");
WORDS(compilers_differ,
      "{user} was built with {is_user_microsofts?Visual C++|mingw} and {library} with "
      "{is_user_microsofts?mingw|Visual C++}, whose C++ does not mix");

}  // namespace fact
namespace remedy {

WORDS(match_convention,
      "rebuild {user} with the header and the import library that belong to this {library}");
WORDS(use_one_compiler,
      "use a build of {library} by {is_user_microsofts?Visual C++|mingw}, or one of {user} by "
      "{is_user_microsofts?mingw|Visual C++}");

}  // namespace remedy
}  // namespace ldwhy
