#pragma once

#include <string>
#include <string_view>

namespace ldwhy {

// Ends a line that is as wide as the text was wrapped at, so that its last word may go on in the next.
inline constexpr char kWrap = '\v';

// A log without what terminals, CI services, JSON and issue trackers add to it: colours, escapes, links and
// the stamps at the start of lines. Every kind of quote becomes `'`, and lines end in '\n' or kWrap.
std::string plain_text(std::string_view bytes);

}  // namespace ldwhy
