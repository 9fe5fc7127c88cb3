#pragma once

#include <string>
#include <string_view>

namespace ldwhy {

// Printable, and fit for the content of an element or for an attribute in double quotes.
std::string html_escaped(std::string_view bytes);

// The page's style sheet and script. Neither holds anything from a report.
extern const std::string_view kPageStyle;
extern const std::string_view kPageScript;

}  // namespace ldwhy
