#include "commands/explain/explain.hpp"

#include <deque>

#include "commands/explain/inference.hpp"
#include "commands/explain/reproduce.hpp"
#include "commands/explain/symbol_search.hpp"
#include "findings/finding_list.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using enum Complaint;

constexpr size_t kMostDoubts = 3;

// Whether `error` only follows from `other`, or says less than it does.
bool is_overshadowed(const PastedError& error, const PastedError& other) {
  if (is_signal(error.complaint)) return !is_signal(other.complaint) && other.complaint != NotPreloaded;
  if (error.complaint == NoModule) return is_from_loader(other.complaint) && other.complaint != NotPreloaded;
  if (error.complaint == UndefinedReference)
    return other.complaint == DependencyNotFound && base_name(other.object) == base_name(error.object);
  if (error.complaint == UndefinedUnderMusl)
    return other.complaint == CannotOpen && !other.object.empty() && other.object == error.object;
  if (error.complaint != other.complaint || &error == &other) return false;
  if (error.complaint == MissingVersion && error.object == other.object && error.library == other.library) {
    return version_series(error.version) == version_series(other.version) &&
           compare_naturally(error.version, other.version) < 0;
  }
  // A title repeats the line below it, without the path or cut short.
  const auto says_no_more = [](const std::string& mine, const std::string& theirs) {
    return theirs.ends_with(mine);
  };
  const bool is_symbol_within = error.symbol == other.symbol ||
                                (error.symbol.starts_with("_Z") && other.symbol.starts_with(error.symbol));
  return !is_from_build(error.complaint) && is_symbol_within && error.version == other.version &&
         says_no_more(error.object, other.object) && says_no_more(error.library, other.library) &&
         says_no_more(error.program, other.program);
}

// A module that is simply not installed is no concern of ldwhy's.
bool may_be_native(const PastedError& error) {
  if (error.complaint != NoModule) return true;
  const std::string_view leaf = std::string_view(error.symbol).substr(error.symbol.rfind('.') + 1);
  return error.detail.empty() ? contains(error.symbol, ".") || leaf.starts_with('_') : leaf.starts_with('_');
}

const std::string& file_of(const PastedError& error) {
  if (!error.program.empty() && error.complaint != UndefinedSymbol) return error.program;
  return error.object.empty() ? error.library : error.object;
}

// The package of a traceback's last frame, or nothing.
std::string package_in(std::string_view context) {
  constexpr std::string_view kMark = "-packages/";
  const size_t mark = context.rfind(kMark);
  if (mark == std::string_view::npos) return "";
  const std::string_view rest = context.substr(mark + kMark.size());
  return {rest.begin(), std::ranges::find_if_not(rest, is_identifier_char)};
}

// The library that a wrapper says it was loading, or nothing.
std::string library_in(std::string_view lead) {
  for (const std::string_view word : tokens(lead, " ':,")) {
    if (is_absolute(word) && is_shared_library_name(base_name(word))) return std::string(word);
  }
  return "";
}

Fix next_step(const PastedError& error, bool is_here) {
  if (error.complaint >= UnknownOption)
    return {"to find every such place", "ldwhy port --target TRIPLET -p BUILD"};
  if (is_from_build(error.complaint))
    return {"to be sure, run this in the build's folder", "ldwhy link -p ."};
  const char* advice = "to be sure, run this on the machine where it failed";
  if (error.complaint == NoModule || error.complaint == NoInitFunction)
    return {advice, "ldwhy import " + shell_quoted(error.symbol)};
  const bool lacks_user = error.complaint == CannotOpen && !has_slash(file_of(error));
  const std::string file = lacks_user ? library_in(error.lead) : file_of(error);
  const bool needs_process = is_here || error.complaint == StaticTls || error.complaint == NotPreloaded ||
                             !is_from_loader(error.complaint) || !has_slash(file);
  const std::string package = error.program.empty() ? package_in(error.context) : "";
  if (needs_process && !package.empty() && error.complaint != StaticTls)
    return {advice, "ldwhy import " + package};
  if (needs_process)
    return {advice, "ldwhy run -- " + (error.program.empty() ? "COMMAND" : shell_quoted(error.program))};
  return {advice, "ldwhy check " + shell_quoted(file.starts_with('-') ? "./" + file : file)};
}

// Says why a file that is here proves nothing. Returns whether there is such a file.
bool describe_local_file(const PastedError& error, const ThisMachine& here, Finding& finding) {
  const std::string path = has_slash(file_of(error)) ? here.file_named(error, file_of(error)) : "";
  if (path.empty() || !is_from_loader(error.complaint) || !here.image_at(path)->header) return false;
  const Target target = here.checker.judge(path, Depth::Scan);
  finding.evidence.push_back(
      target.verdict == Verdict::Loads || target.findings.empty()
          ? format("{} is on this machine and loads here, so the log is from other files, other variables, "
                   "or a process that had loaded something else.",
                   path)
          : format("{} is on this machine, and fails here in another way: {}.", path,
                   target.findings[0].message));
  return true;
}

Finding infer(const PastedError& error, const ThisMachine& here) {
  Finding finding{.confidence = Confidence::Likely,
                  .object = error.object.empty() ? error.program : error.object};
  if (is_from_loader(error.complaint)) finding.loader_error = error.quotation;
  if (error.source_line > 0) finding.locations = {{error.object, error.source_line}};
  if (error.complaint >= UnknownOption) {
    infer_from_compiler(error, finding);
  } else if (is_from_build(error.complaint)) {
    infer_from_link(error, here, finding);
  } else if (!is_from_loader(error.complaint)) {
    infer_from_run(error, finding);
  } else if (error.complaint == UndefinedSymbol || error.complaint == UndefinedUnderMusl) {
    infer_from_symbol(error, here, finding);
  } else if (error.complaint == MissingVersion) {
    infer_from_version(error, here, finding);
  } else if (error.complaint == CannotOpen || error.complaint == NotPreloaded) {
    infer_from_absence(error, here, finding);
  } else {
    infer_from_refusal(error, here, finding);
  }
  return finding;
}

// A name that this machine knows is the one that was meant. Of several, the longest is.
PastedError best_reading(const PastedError& error, const ThisMachine& here) {
  PastedError best = error;
  for (const OtherReading& other : error.other_readings) {
    const auto is_known = [&](const std::string& name) {
      if (other.field == &PastedError::symbol)
        return search_symbol(name, here).kind == SymbolMatch::Kind::Exact;
      if (other.field == &PastedError::version) return false;
      return has_slash(name) && here.image_at(name);
    };
    std::string& name = best.*other.field;
    const bool is_right = is_known(name);
    const bool is_better = (!is_right || other.name.size() > name.size()) && is_known(other.name);
    if (is_better) name = other.name;
    if (is_better || is_right)
      std::erase_if(best.other_readings, [&](const OtherReading& one) { return one.field == other.field; });
  }
  return best;
}

void describe_doubts(const PastedError& error, Finding& finding) {
  std::vector<std::string> doubts;
  for (const OtherReading& other : error.other_readings) {
    if (other.is_plausible && doubts.size() < kMostDoubts)
      doubts.push_back(format("{} may be {}", error.*other.field, other.name));
  }
  if (doubts.empty()) return;
  finding.evidence.push_back(
      format("A line break or a space hides where a name starts or ends: {}. If so, the cause may be "
             "another: put the "
             "message on one line, and ask again.",
             join(doubts, "; or ")));
}

class Explainer {
 public:
  explicit Explainer(const ThisMachine& here) : here_(here) {}

  void add(const PastedError& pasted) {
    PastedError& error = errors_.emplace_back(best_reading(pasted, here_));
    const auto accounts = [&](const Finding& finding) { return accounts_for(finding, error); };
    for (const Target& target : proven_) {
      const bool is_of_file =
          error.object.empty() || std::ranges::any_of(target.findings, [&](const Finding& finding) {
            return base_name(finding.object) == base_name(error.object);
          });
      if (is_of_file && std::ranges::any_of(target.findings, accounts)) return;
    }
    if (prove(error)) return;
    for (const OtherReading& other : error.other_readings) {
      // A path that is here has been taken already.
      if (other.field == &PastedError::object || other.field == &PastedError::program) continue;
      PastedError reading = error;
      reading.*other.field = other.name;
      if (other.name.size() < (error.*other.field).size() && other.field != &PastedError::symbol) continue;
      if (!prove(reading)) continue;
      error = std::move(reading);
      return;
    }
    if (may_be_native(error)) add_inference(error);
  }

  std::vector<Target> finish() && {
    for (Target& target : inferred_) target.findings = consolidate(std::move(target.findings));
    for (Target& target : proven_) keep_what_was_asked(target);
    append(proven_, inferred_);
    return std::move(proven_);
  }

 private:
  bool prove(const PastedError& error) {
    std::optional<Target> target = is_from_build(error.complaint) ? std::nullopt : reproduce(error, here_);
    if (target) proven_.push_back(std::move(*target));
    return target.has_value();
  }

  // The file's other faults may be due only to the process that it was judged in.
  void keep_what_was_asked(Target& target) const {
    const size_t others = std::erase_if(target.findings, [&](const Finding& finding) {
      return finding.severity != Severity::Note &&
             std::ranges::none_of(errors_,
                                  [&](const PastedError& error) { return accounts_for(finding, error); });
    });
    if (others == 0) return;
    target.findings.push_back({.severity = Severity::Note,
                               .cause = Cause::Assumption,
                               .message = format("{} has {} that the log does not show", target.path,
                                                 count_of(others, "other finding")),
                               .fixes = {{"", "ldwhy check " + shell_quoted(target.path)}}});
  }

  void add_inference(const PastedError& error) {
    Finding finding = infer(error, here_);
    describe_doubts(error, finding);
    // The symbols that one library would supply are one finding, with the evidence of the first.
    for (Target& target : inferred_) {
      for (Finding& earlier : target.findings) {
        const bool is_same_place = is_from_build(error.complaint) || earlier.object == finding.object;
        if (earlier.cause != finding.cause || earlier.root != finding.root || !is_same_place) continue;
        append(earlier.symbols, finding.symbols);
        append(earlier.locations, finding.locations);
        describe_doubts(error, earlier);
        return;
      }
    }
    if (finding.confidence == Confidence::Likely)
      finding.fixes.push_back(next_step(error, describe_local_file(error, here_, finding)));
    const std::string& file = file_of(error);
    const std::string path = !file.empty()                                            ? file
                             : error.symbol.empty() || is_from_build(error.complaint) ? "the log"
                                                                                      : error.symbol;
    auto target = std::ranges::find(inferred_, path, &Target::path);
    if (target == inferred_.end()) target = inferred_.insert(target, {.path = path});
    if (finding.severity == Severity::Error) target->verdict = Verdict::Fails;
    target->findings.push_back(std::move(finding));
  }

  const ThisMachine& here_;
  std::deque<PastedError> errors_;
  std::vector<Target> proven_;
  std::vector<Target> inferred_;
};

}  // namespace

std::vector<Target> explain_log(const PastedLog& log, const ThisMachine& here) {
  Explainer explainer(here);
  for (const PastedError& error : log.errors) {
    if (std::ranges::none_of(log.errors,
                             [&](const PastedError& other) { return is_overshadowed(error, other); }))
      explainer.add(error);
  }
  return std::move(explainer).finish();
}

}  // namespace ldwhy
