#pragma once

#include "support/text.hpp"

// Lines for Windows' shells. Where the two can read a word alike, cmd and PowerShell both do.
namespace ldwhy {

// A word that either shell would expand within double quotes gets PowerShell's single ones.
std::string windows_quoted(std::string_view word);
std::string windows_command(const Strings& words);
// Only a program whose path needs quotes is spelled differently for the two. Until this is called, cmd is
// meant.
void write_for_powershell();

}  // namespace ldwhy
