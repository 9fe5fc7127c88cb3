#pragma once

#include "commands/observe/recorded_process.hpp"
#include "diagnose/checker.hpp"

namespace ldwhy {

// Something that failed in a real process, or lies in wait in it.
struct Observation {
  enum class Kind : uint8_t {
    Remark,   // Its severity stands, whatever became of the command.
    Latent,   // A lazily bound function that is missing, and was not called.
    Probe,    // A library looked for an optional one, which is absent.
    Refusal,  // dlopen failed.
    Stuck,    // A constructor did not return.
    Death,    // The loader ended the process.
  };

  Kind kind;
  Findings findings;  // They share one fate.
  int pid = 0;
  bool is_last = false;  // The process loaded nothing after it.
  // The program's other spellings of the same thing, which were absent. It may print one of these instead.
  Findings retries{};
  std::string module{};  // The last name of an extension that Python passed over.
  bool is_blamed = false;
  std::string opened{};    // What a refused call named,
  bool is_absent = false;  // and whether that itself was not found.
};

struct Replay {
  std::vector<Observation> observations;
  std::optional<std::vector<LoadedFile>> loaded{};
};

// Puts the process through the model. The record decides what failed, and the model says why.
Replay replay(const RecordedProcess& process, const Checker& checker);

// Adds what the process's host holds against its plugins, and explains their failures in its terms.
void judge_plugins(const RecordedProcess& process, const Checker& checker, Replay& result);

// What one dlopen came to.
struct FailedOpening {
  size_t index;  // In the record.
  Findings findings;
  bool is_absent;  // Then the first finding says so.
};

// One observation for each thing that the process tried to open, however often and however it spelled it.
// `failures` are in the order of the record.
std::vector<Observation> fold_retries(const RecordedProcess& process,
                                      const std::vector<FailedOpening>& failures);

// Windows' error 1114, in any language.
bool tells_of_failed_start_up(std::string_view message);

// What a shell says of a program that the kernel refuses with this errno.
std::string shell_complaint(const std::string& program, int error);

// For a process that was not watched: the model decides which of these openings failed.
RecordedProcess suppose_process(const std::string& program, const std::vector<Opening>& openings,
                                const TargetSystem& system);

}  // namespace ldwhy
