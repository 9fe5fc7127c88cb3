#pragma once

#include "commands/explain/named_files.hpp"

namespace ldwhy {

// A target for each file that the log shows to fail. None if it shows no failure that ldwhy knows.
std::vector<Target> explain_log(const PastedLog& log, const NamedFiles& here);

// Whether the model's finding is the failure that the log reports.
bool accounts_for(const Finding& finding, const PastedError& error);

// What the files show of the packages that a traceback points to, or that its message names.
std::vector<Target> examine_packages(const PastedError& error, const NamedFiles& here);

// The judgement of a file on this machine that fails just as the log says, if there is one.
std::optional<Target> reproduce(const PastedError& error, const NamedFiles& here);

}  // namespace ldwhy
