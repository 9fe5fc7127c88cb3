#pragma once

#include "commands/observe/recording.hpp"
#include "commands/observe/replay.hpp"

// Findings for a run whose end no refusal of the loader accounts for.
namespace ldwhy {

// `stuck` is the constructor that was running, if one was.
Finding describe_ending(const Recording& recording, const Observation* stuck);
Finding describe_failed_import(const FailedImport& failure, const std::string& interpreter);

// What the record does not cover, in words. With any, finding nothing is no pass.
std::vector<std::string> gaps_in(const Recording& recording);

// "exited with status 3", "was killed by SIGSEGV".
std::string fate_of(const Recording& recording);

}  // namespace ldwhy
