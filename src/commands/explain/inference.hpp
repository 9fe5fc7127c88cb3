#pragma once

#include "commands/explain/this_machine.hpp"

// What a message shows when its failure cannot be reproduced. A finding starts out as likely, and each of
// these gives it a cause, a message, evidence and fixes.
namespace ldwhy {

void infer_from_symbol(const PastedError& error, const ThisMachine& here, Finding& finding);
void infer_from_version(const PastedError& error, const ThisMachine& here, Finding& finding);
void infer_from_absence(const PastedError& error, const ThisMachine& here, Finding& finding);
void infer_from_refusal(const PastedError& error, const ThisMachine& here, Finding& finding);
void infer_from_run(const PastedError& error, Finding& finding);
void infer_from_link(const PastedError& error, const ThisMachine& here, Finding& finding);
void infer_from_compiler(const PastedError& error, Finding& finding);

// The file's name, or `otherwise` where the message gives none.
std::string name_or(const std::string& path, std::string_view otherwise);
// "GLIBC_2.34 came with glibc 2.34, …", or nothing for a version that ldwhy does not know.
std::string history_of(const std::string& version);

}  // namespace ldwhy
