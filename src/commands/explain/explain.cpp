#include "commands/explain/explain.hpp"

#include <deque>

#include "commands/explain/host_errors.hpp"
#include "commands/explain/log_scene.hpp"
#include "commands/explain/windows_errors.hpp"
#include "diagnose/precedence.hpp"
#include "findings/facts/gpus.hpp"
#include "findings/facts/logs.hpp"
#include "findings/facts/symbols.hpp"
#include "findings/finding.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "support/windows_shell.hpp"
#include "symbols/demangle.hpp"

namespace ldwhy {
namespace {

using enum Complaint;

constexpr size_t kMostDoubts = 3;

// Whether `error` only follows from `other`, or says less than it does.
bool is_overshadowed(const PastedError& error, const PastedError& other) {
  if (is_common_exception(other.complaint))
    return error.complaint == OtherException && other.complaint == NoAttribute;
  if (is_common_exception(error.complaint)) return true;
  if (is_signal(error.complaint)) return !is_signal(other.complaint) && other.complaint != NotPreloaded;
  if (is_other_spelling(error, other) || (error.quotation.starts_with("xcb-cursor") && lacks_display(error)))
    return true;
  if (error.complaint == QtPlugin && lacks_display(error)) return false;
  // A bare reason of Windows says less than a package that says the same.
  const auto is_bare_skew = [](const PastedError& one) {
    return one.complaint == LoadError && one.object.empty() &&
           one.windows_error == WindowsError::ProcedureNotFound;
  };
  if (is_bare_skew(error) && other.complaint == ExtensionNotLoaded) return true;
  if (is_from_windows_loader(error.complaint)) return is_overshadowed_on_windows(error, other);
  if (is_bare_skew(other)) return false;
  // The package's own words add nothing to the loader's.
  if (has(std::array{ExtensionNotLoaded, QtPlugin, NoFuse, NotBundled}, error.complaint))
    return is_from_loader(other.complaint) && other.complaint != NotPreloaded;
  if (error.complaint == NoModule) return is_from_loader(other.complaint) && other.complaint != NotPreloaded;
  // The error itself has the traceback.
  if (is_from_cuda(error.complaint))
    return other.complaint == error.complaint && !error.detail.empty() && other.detail.empty();
  // dyld gives its reason after the name.
  if (error.is_of_macos && other.is_of_macos &&
      (error.complaint == CannotOpen || error.complaint == UndefinedSymbol) &&
      other.complaint != error.complaint)
    return other.complaint != CannotOpen && other.complaint != UndefinedSymbol;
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
         (!is_from_host(error.complaint) || error.detail == other.detail) &&
         says_no_more(error.object, other.object) && says_no_more(error.library, other.library) &&
         says_no_more(error.program, other.program);
}

// A module that is simply not installed is no concern of ldwhy's.
bool may_be_native(const PastedError& error) {
  if (error.complaint != NoModule) return !is_common_exception(error.complaint);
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

Remedy next_step(const PastedError& error, bool is_here) {
  if (error.complaint >= UnknownOption)
    return remedy::find_all_places().run("ldwhy port --target TRIPLET -p BUILD");
  if (is_from_build(error.complaint)) return remedy::make_sure(true).run("ldwhy link -p .");
  if (is_of_gpu_code(error.complaint))
    return remedy::name_the_gpu().run("ldwhy check PATH --gpu GPU --driver RELEASE");
  if (is_from_cuda(error.complaint)) return remedy::see_driver_copies().run("ldwhy doctor");
  const Remedy advice = remedy::make_sure(false);
  if (error.is_of_windows) {
    const std::string command = next_command_on_windows(error, package_in(error.context));
    return command.empty() ? Remedy() : advice.run(command);
  }
  if (error.complaint == ExtensionNotLoaded || error.complaint == OtherCuda)
    return advice.run("ldwhy " + shell_quoted(error.symbol));
  if (error.complaint == NoModule || error.complaint == NoInitFunction)
    return advice.run("ldwhy import " + shell_quoted(error.symbol));
  const bool lacks_user = error.complaint == CannotOpen && !has_slash(file_of(error));
  const std::string file = lacks_user ? library_in(error.lead) : file_of(error);
  const bool needs_process = is_here || error.complaint == StaticTls || error.complaint == NotPreloaded ||
                             !(is_from_loader(error.complaint) || is_from_host(error.complaint)) ||
                             !has_slash(file);
  const std::string package = error.program.empty() ? package_in(error.context) : "";
  if (needs_process && !package.empty() && error.complaint != StaticTls)
    return advice.run("ldwhy import " + package);
  if (needs_process)
    return advice.run("ldwhy run -- " + (error.program.empty() ? "COMMAND" : shell_quoted(error.program)));
  return advice.run("ldwhy check " + shell_quoted(file.starts_with('-') ? "./" + file : file));
}

// Says why a file that is here proves nothing. Returns whether there is such a file.
bool describe_local_file(const PastedError& error, const NamedFiles& here, Finding& finding) {
  const std::string& named = file_of(error);
  const std::string path =
      !has_slash(named) ? "" : here.file_named(error, error.is_of_windows ? here.from_windows(named) : named);
  // A check supposes the right order.
  if (path.empty() || finding.cause == Cause::LoadOrder || !is_from_loader(error.complaint) ||
      here.binary_at(path)->machine().empty() ||
      (error.is_of_windows && !here.binary_at(path)->is_meant_to_be_loaded()))
    return false;
  const Target target = here.checker.judge(path, Depth::Scan);
  finding.add(fact::is_here_too(path, target.verdict == Verdict::Loads || target.findings.empty()
                                          ? Fact()
                                          : target.findings[0].message));
  return true;
}

// Whoever installed a file has no use for advice on building it.
void address_installer(Finding& finding) {
  const bool is_installed =
      matches_any_glob("*-packages/* */node_modules/* /usr/bin/* /usr/sbin/* /usr/lib*", finding.object);
  // The advice for a host speaks of other builds too, and a stray library is no fault of its user.
  if (finding.cause == Cause::HostMismatch || finding.cause == Cause::WrongCopy) return;
  if (is_installed && !finding.remedies.empty() && finding.remedies[0].kind() > RemedyKind::Investigate)
    put_installing_first(finding, remedy::install_other_build(finding.object));
}

// A name that this machine knows is the one that was meant. Of several, the longest is.
PastedError best_reading(const PastedError& error, const NamedFiles& here) {
  PastedError best = error;
  for (const OtherReading& other : error.other_readings) {
    const auto is_known = [&](const std::string& name) {
      if (other.field == &PastedError::symbol) {
        PastedError reading = error;
        reading.symbol = name;
        const HashedName exported(here.exported_as(reading));
        return !is_cut_short(name) && !here.surroundings(error).defining({&exported, 1}).empty();
      }
      if (other.field == &PastedError::version) return false;
      return has_slash(name) && here.binary_at(name);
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
  Facts doubts;
  for (const OtherReading& other : error.other_readings) {
    if (other.is_plausible && doubts.size() < kMostDoubts)
      doubts.push_back(fact::may_be(error.*other.field, other.name));
  }
  if (!doubts.empty()) finding.add(fact::line_break_hides(doubts));
}

// A framework's earlier warning names the GPU or the driver, and CUDA's error does not.
PastedError with_gpu_of(const PastedLog& log, PastedError error) {
  for (const PastedError& other : log.errors) {
    if (is_from_cuda(error.complaint) && other.complaint == error.complaint && error.detail.empty())
      std::tie(error.detail, error.symbol) = std::tie(other.detail, other.symbol);
  }
  return error;
}

class Explainer {
 public:
  Explainer(const PastedLog& log, const NamedFiles& here) : here_(here), joint_(infer_jointly(log, here)) {}

  void add(const PastedError& pasted) {
    PastedError& error = errors_.emplace_back(best_reading(pasted, here_));
    const auto accounts = [&](const Finding& finding) { return accounts_for(finding, error); };
    for (const Target& target : proven_) {
      const bool is_of_file =
          error.object.empty() || std::ranges::any_of(target.findings, [&](const Finding& finding) {
            return base_name(finding.object) == base_name(error.object);
          });
      // A reason that names no library may be that of any file.
      const bool is_vague = error.complaint == ImportRefused && !error.symbol.empty() &&
                            !base_name(target.path).starts_with(error.symbol + '.');
      if (is_of_file && !is_vague && std::ranges::any_of(target.findings, accounts)) return;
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
    const std::vector<Target> examined =
        (is_from_cuda(error.complaint) ? examine_gpu_code : examine_packages)(error, here_);
    for (const Target& target : examined) {
      if (!has(examined_, target.path, &Target::path)) examined_.push_back(target);
    }
    if (examined.empty() && may_be_native(error)) add_inference(error);
  }

  std::vector<Target> finish() && {
    for (Target& target : inferred_) target.findings = consolidate(std::move(target.findings));
    for (Target& target : proven_) keep_what_was_asked(target);
    append(examined_, proven_);
    append(examined_, inferred_);
    return std::move(examined_);
  }

 private:
  bool prove(const PastedError& error) {
    std::optional<Target> target =
        is_from_build(error.complaint) || error.is_of_macos ? std::nullopt : reproduce(error, here_);
    if (target) proven_.push_back(std::move(*target));
    return target.has_value();
  }

  // The file's other faults may be due only to the process that it was judged in.
  void keep_what_was_asked(Target& target) const {
    const size_t others = std::erase_if(target.findings, [&](const Finding& finding) {
      // The loader names only the first library that an installed package lacks, and one command brings all.
      const bool is_next_to_fail =
          finding.package && has(errors_, CannotOpen, &PastedError::complaint) &&
          (finding.cause == Cause::NotInstalled || finding.cause == Cause::OtherVariant);
      return finding.severity != Severity::Note && !is_next_to_fail &&
             std::ranges::none_of(errors_,
                                  [&](const PastedError& error) { return accounts_for(finding, error); });
    });
    if (others == 0) return;
    target.findings.emplace_back(assumption_note(fact::has_other_findings(target.path, others)))
        .add(remedy::see_all().run("ldwhy check " + (has(errors_, true, &PastedError::is_of_windows)
                                                         ? windows_quoted
                                                         : shell_quoted)(target.path)));
  }

  void add_inference(const PastedError& error) {
    Finding finding = infer(error, here_, joint_);
    const bool is_absent = note_absent_file(error, here_, finding);
    if (!is_from_build(error.complaint)) address_installer(finding);
    describe_doubts(error, finding);
    // The symbols that one library would supply are one finding, with the evidence of the first.
    for (Target& target : inferred_) {
      for (Finding& earlier : target.findings) {
        const bool is_same_place = is_from_build(error.complaint) || earlier.object == finding.object;
        const bool is_same_fault =
            finding.root.empty() ? earlier.message == finding.message : earlier.root == finding.root;
        if (earlier.cause != finding.cause || !is_same_fault || !is_same_place) continue;
        absorb(earlier, finding);
        if (earlier.cause == Cause::Unexplained && error.complaint == UndefinedReference)
          earlier.message =
              fact::uses_undefined(earlier.object, {earlier.symbols[0].name, earlier.symbols.size()});
        describe_doubts(error, earlier);
        return;
      }
    }
    if (finding.confidence == Confidence::Likely && !error.is_of_macos && !is_absent) {
      if (Remedy step = next_step(error, describe_local_file(error, here_, finding)); step.advice)
        finding.remedies.push_back(std::move(step));
    }
    const std::string& file = file_of(error);
    const std::string path =
        !file.empty() ? file
        : error.symbol.empty() || is_from_build(error.complaint) || error.complaint == NoEntryPoint
            ? "the log"
            : error.symbol;
    auto target = std::ranges::find(inferred_, path, &Target::path);
    if (target == inferred_.end()) target = inferred_.insert(target, {.path = path});
    if (finding.severity == Severity::Error) target->verdict = Verdict::Fails;
    target->findings.push_back(std::move(finding));
  }

  const NamedFiles& here_;
  const JointFindings joint_;
  std::deque<PastedError> errors_;
  std::vector<Target> proven_;
  std::vector<Target> examined_;  // From the packages that a traceback points to.
  std::vector<Target> inferred_;
};

}  // namespace

std::vector<Target> explain_log(const PastedLog& log, const NamedFiles& here) {
  Explainer explainer(log, here);
  for (const PastedError& error : log.errors) {
    if (std::ranges::none_of(log.errors,
                             [&](const PastedError& other) { return is_overshadowed(error, other); }))
      explainer.add(with_gpu_of(log, error));
  }
  return std::move(explainer).finish();
}

}  // namespace ldwhy
