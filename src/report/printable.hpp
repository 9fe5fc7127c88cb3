#pragma once

#include <string>
#include <string_view>

namespace ldwhy {

// Valid UTF-8 on one line, with nothing that a terminal or a browser would act on or hide: control and format
// characters, and bytes that are not UTF-8, are spelled \x1b or \u202e.
std::string printable(std::string_view bytes);
// That, and fit for the content of an element or for an attribute in double quotes.
std::string html_escaped(std::string_view bytes);

// How many terminal columns printable text takes.
size_t columns_of(std::string_view text);
// The longest start of printable text that fits in `columns`, and at least one character.
std::string_view first_columns(std::string_view text, size_t columns);

}  // namespace ldwhy
