#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "findings/cause.hpp"
#include "loader/verdict.hpp"

// What ldwhy concludes. Strings hold names and paths as raw bytes: each report format makes them safe.
namespace ldwhy {

enum class Severity : uint8_t { Note, Warning, Error };
enum class Confidence : uint8_t { Proven, Likely };

struct SymbolName {
  std::string name;
  std::string demangled{};
  std::string version{};
};

struct Location {
  std::string file;
  int line = 0;
  bool operator==(const Location&) const = default;
};

struct Proposal;

struct Fix {
  std::string advice;
  std::string command{};  // Quoted for a shell, and never wrapped.
  // Holds the place of advice that is yet to be tried in the model. None is left once `diagnose` returns.
  std::shared_ptr<const Proposal> untried{};
  bool operator==(const Fix&) const = default;
};

// A declaration that is wanted, and the nearest one on offer.
struct NearMiss {
  std::string wanted;
  std::string offered;
  bool operator==(const NearMiss&) const = default;
};

// A change to a binary that needs no rebuilding.
struct Edit {
  enum class Kind : uint8_t { AddNeeded, RemoveNeeded, ReplaceNeeded, AddToRunPath, ClearExecutableStack };
  Kind kind = Kind::AddNeeded;
  std::string file;                       // In the system's file tree.
  std::string value{};                    // The dependency or run-path entry.
  std::optional<std::string> replaced{};  // The one whose place it takes.
  bool goes_first = false;                // Otherwise it goes last.
  bool is_inherited = false;              // A file without a run path gets an RPATH, not a RUNPATH.
  bool operator==(const Edit&) const = default;
};

// The file that a cure is to make a name load.
struct SoughtLibrary {
  std::string name;
  std::string path;        // Its real path in the system's file tree.
  bool displaces = false;  // Another file answers the name now, and that is the fault.
};

struct Finding {
  Severity severity = Severity::Error;
  Cause cause = Cause::Unexplained;
  Confidence confidence = Confidence::Proven;
  std::string message{};
  std::string object{};              // The file that fails.
  std::vector<std::string> chain{};  // The files through which `object` was loaded, ending with it.
  std::string missing{};             // The library or version that `object` asks for in vain.
  std::vector<SymbolName> symbols{};
  std::string loader_error{};  // The line that the real loader prints.
  std::vector<std::string> evidence{};
  std::vector<NearMiss> near_misses{};
  std::vector<Fix> fixes{};   // Alternatives, best first.
  std::vector<Edit> edits{};  // Made together, they are the cure. Empty if no edit is.
  std::vector<Location> locations{};
  // What is at fault. Findings with one cause and one root are the same fault, whichever files it breaks.
  std::string root{};
  std::vector<SoughtLibrary> sought{};
  std::string objection{};  // Why there are no edits, where there might have been.
};

struct LoadedFile {
  struct Need {
    std::string name;
    std::optional<size_t> file;  // A position in Target::loaded; absent if nothing answered.
  };
  std::string path;
  std::vector<Need> needs{};
};

struct Target {
  std::string path;
  Verdict verdict = Verdict::Loads;
  std::optional<std::vector<LoadedFile>> loaded{};  // In load order; absent for a file found by a scan.
  std::vector<Finding> findings{};
  std::string against{};                             // The install that a plugin was judged with.
  std::string component{};                           // The build target or folder of a source file.
  std::vector<std::string> corrected_command{};      // Of a link.
  std::optional<std::vector<std::string>> needed{};  // The DT_NEEDED that a link would write.
};

// What the verdicts of a report answer.
enum class Question : uint8_t { Loads, Links, Runs, Ports, Explains };

// A summary for people of what the targets say.
struct Table {
  std::vector<std::vector<std::string>> rows;  // The first holds the headings.
  bool precedes_findings = false;
};

struct Report {
  std::vector<Target> targets;
  std::vector<std::string> problems;  // Inputs that could not be examined.
  Question question = Question::Loads;
  std::vector<Table> tables{};
};

std::string_view name_of(Severity severity);
std::string_view name_of(Confidence confidence);
std::string_view name_of(Verdict verdict);
bool has_error(const std::vector<Finding>& findings);
// "advice: command", as one line.
std::string one_line(const Fix& fix);

}  // namespace ldwhy
