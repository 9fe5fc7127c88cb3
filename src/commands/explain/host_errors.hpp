#pragma once

#include "commands/explain/pasted_error.hpp"
#include "findings/finding.hpp"

// The messages of programs that open plugins, and of bundles.
namespace ldwhy {

// Completes a loader's line from what its host has put before it, once the error has its context.
void read_words_of_host(PastedError& error);
bool is_other_spelling(const PastedError& error, const PastedError& other);
// Then Qt's other complaints about its platform plugin say nothing.
inline bool lacks_display(const PastedError& error) {
  return contains(error.context, "could not connect to display");
}

// For a message that is_from_host. Sets the cause and all that is said.
void read_host_error(const PastedError& error, Finding& finding);
// Corrects what was inferred from a loader's line alone, by the host or the bundle that it comes from.
void allow_for_host(const PastedError& error, Finding& finding);

}  // namespace ldwhy
