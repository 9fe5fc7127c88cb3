#pragma once

#include "commands/explain/this_machine.hpp"

namespace ldwhy {

// Whether the model's finding is the failure that the log reports.
bool accounts_for(const Finding& finding, const PastedError& error);

// The judgement of a file on this machine that fails just as the log says, if there is one.
std::optional<Target> reproduce(const PastedError& error, const ThisMachine& here);

}  // namespace ldwhy
