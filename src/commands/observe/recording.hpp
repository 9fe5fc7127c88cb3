#pragma once

#include "commands/observe/trace/child.hpp"

namespace ldwhy {

struct FailedImport {
  std::string module;
  std::string exception;  // Its class.
  std::string message;
  std::string chain{};  // The messages of the exceptions that led to it.
  Strings frames{};     // The source files of its traceback, outermost first.
};

// An extension file that did not become a module: it has another tag, or failed after it was loaded.
struct UnusedExtension {
  std::string module;
  std::string path;
};

struct ImportJournal {
  std::string interpreter;
  std::vector<Opening> openings;  // Those of imports and of ctypes, for an interpreter that is not watched.
  Strings modules;                // Those that it began to import.
  std::vector<FailedImport> failures;
  std::vector<UnusedExtension> unused;
  std::string unfinished;  // The module that was being imported when the process ended.
  bool is_whole = false;
};

// What happened when a command really ran.
struct Recording {
  ChildRequest request;
  ChildOutcome outcome;
  std::optional<ImportJournal> journal{};
};

// `request` names the interpreter, and has no arguments but argv[0].
Recording record_import(ChildRequest request, const Strings& modules);

}  // namespace ldwhy
