#pragma once

#include "commands/explain/log_cursor.hpp"
#include "commands/explain/pasted_error.hpp"

// The steps of parse_log, in their order.
namespace ldwhy {

// Undoes the backslash escapes of JSON, Python and Markdown, however often they were applied.
std::string without_backslashes(std::string_view text);

// Drops terminal escapes and what is left of them after a paste, keeps only the text of a Markdown link, and
// spells HTML entities, quotes and wide punctuation in ASCII.
std::string without_decoration(std::string_view text);

// Ends a line that is as wide as the text was wrapped at, so that its last word may go on in the next.
inline constexpr char kWrap = '\v';

// A log without what terminals, CI services, JSON and issue trackers add to it: colours, escapes, links and
// the stamps at the start of lines. Every kind of quote becomes `'`, Windows' paths get forward slashes, and
// lines end in '\n' or kWrap.
std::string plain_text(std::string_view bytes);

// Completes an error whose shape matched from what stands before it, or returns false for a mere look-alike.
// `before` is at the start of the match, and `line` is its line up to the shape's phrase.
bool refine(PastedError& error, LogCursor before, std::string_view line);
// The same for one of windows_shapes at [start, end) of a plain_text.
bool refine_for_windows(PastedError& error, std::string_view text, size_t start, size_t end);
// GNU ld names a file that has no source name only once, on a line before its references.
void read_enclosing_file(PastedError& error);

// The GPUs and the driver that a plain_text names.
GpuSettings machine_stated_in(std::string_view text);

// By its name alone: a shared library, a Node addon, or any path.
bool may_be_library(std::string_view path);

// What else the names of the message at [start, end) of a plain_text may be, since a line break can stand
// for nothing, for a space, or for the end of the name.
std::vector<OtherReading> other_readings(const PastedError& error, std::string_view text, size_t start,
                                         size_t end);

}  // namespace ldwhy
