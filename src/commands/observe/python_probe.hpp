#pragma once

#include "commands/observe/recorded_process.hpp"

namespace ldwhy {

// The arguments after the interpreter's name that import `modules` in turn, and keep a journal in that file.
std::vector<std::string> probe_arguments(const std::string& journal, const std::vector<std::string>& modules);

struct FailedImport {
  std::string module;
  std::string exception;  // Its class.
  std::string message;
  std::string chain{};  // The messages of the exceptions that led to it.
};

// An extension file that did not become a module: it has another tag, or failed after it was loaded.
struct UnusedExtension {
  std::string module;
  std::string path;
};

struct ImportJournal {
  std::string interpreter;
  std::vector<Opening> openings;  // Those of imports and of ctypes, for an interpreter that is not watched.
  std::vector<FailedImport> failures;
  std::vector<UnusedExtension> unused;
  std::string unfinished;  // The module that was being imported when the process ended.
  bool is_whole = false;
};

ImportJournal read_journal(std::string_view bytes);

}  // namespace ldwhy
