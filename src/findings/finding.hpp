#pragma once

#include <optional>
#include <string>
#include <vector>

#include "findings/cause.hpp"
#include "findings/fact.hpp"
#include "inventory/pkg_config.hpp"
#include "loader/verdict.hpp"

// What ldwhy concludes.
namespace ldwhy {

enum class Severity : uint8_t { Note, Warning, Error };
enum class Confidence : uint8_t { Proven, Likely };

struct SymbolName {
  std::string name;
  std::string version{};
};

struct Location {
  std::string file;
  int line = 0;
  bool operator==(const Location&) const = default;
};

// A declaration that is wanted, and the nearest one on offer.
struct NearMiss {
  std::string wanted;
  std::string offered;
  auto operator<=>(const NearMiss&) const = default;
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

// Replaces `length` words of a link command, from `position` on.
struct CommandChange {
  size_t position = 0;
  size_t length = 0;
  Strings words{};
};

enum class Lacking : uint8_t { Nothing, Library, Version, Symbols };

struct Finding {
  Severity severity = Severity::Error;
  Cause cause = Cause::Unexplained;
  Confidence confidence = Confidence::Proven;
  Fact message{};
  std::string object{};  // The file that fails.
  Owner package{};       // That of `object`.
  Strings modules{};     // Of Python, which cannot be imported because of it.
  Strings chain{};       // The files through which `object` was loaded, ending with it.
  Lacking lacking = Lacking::Nothing;
  std::string missing{};  // The library, or the highest version, that `object` asks for in vain.
  Strings versions{};     // All of those.
  std::vector<SymbolName> symbols{};
  Strings providers{};         // The files that have the symbols, or should have, in the system's file tree.
  std::string loader_error{};  // The line that the real loader prints.
  Facts evidence{};
  std::vector<NearMiss> near_misses{};
  Remedies remedies{};                   // Alternatives, best first.
  std::vector<Edit> edits{};             // Made together, they are the cure. Empty if no edit is.
  std::vector<CommandChange> changes{};  // The same for a link.
  std::vector<Location> locations{};
  // What is at fault. Findings with one cause and one root are the same fault, whichever files it breaks.
  // Without a root, only those that say the same of the same file are.
  std::string root{};
  std::vector<SoughtLibrary> sought{};
  Fact objection{};                    // Why there are no edits, where there might have been.
  std::string holder{};                // In a link, the archive or library at fault.
  bool is_for_want_of_linker = false;  // A doubt that the real linker's answer ends.
  bool is_optional = false;            // Of a part of a package that no import needs.
  bool is_in_baseline = false;
  bool is_of_packages = false;  // What is installed accounts for it, and it has its command.

  // Each once. No fact adds nothing.
  void add(Fact fact);
  void add(Remedy remedy);
  void add(const std::vector<NearMiss>& misses);
};

using Findings = std::vector<Finding>;

Finding assumption_note(Fact assumption);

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
  Findings findings{};
  std::string against{};                 // The install that a plugin was judged with.
  std::string component{};               // The build target or folder of a source file.
  Strings corrected_command{};           // Of a link.
  std::optional<Strings> flags{};        // That embed a package,
  std::vector<PcPackage> pc_packages{};  // and what they were derived from.
  std::optional<Strings> needed{};       // The DT_NEEDED that a link would write.
  Owner package{};                       // Of a file that a scan found in an environment.
  bool lacks_advice = false;             // Its findings are cut short, in the hope that none is shown.
};

// What the verdicts of a report answer.
enum class Question : uint8_t { Loads, Links, Runs, Ports, Explains };

// A summary for people of what the targets say.
struct Table {
  std::vector<Strings> rows;  // The first holds the headings.
  bool precedes_findings = false;
};

struct Report {
  std::vector<Target> targets;
  Strings problems;  // Inputs that could not be examined.
  Question question = Question::Loads;
  std::vector<Table> tables{};
  bool is_of_import = false;
};

std::string_view name_of(Severity severity);
std::string_view name_of(Confidence confidence);
std::string_view name_of(Verdict verdict);
inline bool is_error(const Finding& finding) { return finding.severity == Severity::Error; }
bool has_error(const Findings& findings);

// Takes over what `more` is about and what would cure it, but not what it says.
void absorb(Finding& finding, const Finding& more);
void absorb(Report& all, Report part);
// Makes one finding of those that share a cause and a root, and puts errors first.
Findings consolidate(Findings findings);
void sort_by_severity(Findings& findings);

}  // namespace ldwhy
