#pragma once

#include "commands/observe/recording.hpp"

// The probe that imports modules in the real Python, and the journal that it writes.
namespace ldwhy {

// The program for `python -c`, which takes the journal's path and the modules. `watch_of_loads` defines
// start_watch(journal), which returns the function that writes a record and one to call after the imports.
// It appends each extension that is opened to `seen`, as (module, path).
std::string probe_with(std::string_view watch_of_loads, std::string_view extension_suffix);

struct JournalRecord {
  std::string_view kind, first, second, third;
};

std::vector<JournalRecord> records_of(std::string_view bytes);
ImportJournal read_journal(const std::vector<JournalRecord>& records);

}  // namespace ldwhy
