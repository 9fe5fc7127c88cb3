#pragma once

#include <string>
#include <string_view>

namespace ldwhy {

// Undoes the backslash escapes of JSON, Python and Markdown, however often they were applied.
std::string without_backslashes(std::string_view text);

// Drops terminal escapes and what is left of them after a paste, keeps only the text of a Markdown link, and
// spells HTML entities, quotes and wide punctuation in ASCII.
std::string without_decoration(std::string_view text);

}  // namespace ldwhy
