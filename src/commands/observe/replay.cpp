#include "commands/observe/replay.hpp"

#include <cerrno>
#include <set>

#include "commands/explain/explain.hpp"
#include "commands/observe/process_setting.hpp"
#include "formats/signatures.hpp"
#include "knowledge/library_names.hpp"
#include "loader/simulate.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using Kind = Observation::Kind;

constexpr size_t kMostRefusalsModelled = 200;

bool is_same_fault(const Finding& one, const Finding& other) {
  return one.cause == other.cause && one.root == other.root && one.object == other.object &&
         one.symbols.size() == other.symbols.size();
}

// What it opens is the choice of the program that it serves.
bool is_foreign_function_interface(std::string_view caller) {
  return contains(base_name(caller), "ctypes") || contains(base_name(caller), "cffi");
}

class Replayer {
 public:
  Replayer(const RecordedProcess& process, const Checker& checker)
      : process_(process), setting_(process, checker) {
    const Binary* binary = *setting_.checker().system().open(process.program);
    if (binary && binary->kind() != Binary::Kind::Other) program_ = process.program;
  }

  Replay run() && {
    if (process_.start == Progress::Undone) {
      explain_exec();
    } else if (process_.start == Progress::Refused) {
      explain_start();
    } else {
      explain_refusals();
      explain_end();
    }
    const bool has_fault = std::ranges::any_of(
        result_.observations, [](const Observation& one) { return one.kind != Kind::Probe; });
    for (const std::string& assumption : has_fault ? setting_.assumptions() : std::vector<std::string>())
      add(Kind::Remark, {.severity = Severity::Note,
                         .cause = Cause::Assumption,
                         .message = assumption,
                         .root = assumption});
    return std::move(result_);
  }

 private:
  void add(Kind kind, Finding finding, bool is_last = false) {
    result_.observations.push_back({kind, std::move(finding), process_.pid, is_last});
  }

  // The process as it was just before that opening.
  Scenario scenario_before(size_t index) const {
    Scenario scenario{.program = program_};
    for (size_t i = 0; i < index; ++i) {
      const RecordedOpening& earlier = process_.openings[i];
      const bool is_closed = earlier.closed_at <= index && earlier.closed_at < process_.openings.size();
      if (earlier.is_loaded() && !is_closed) scenario.openings.push_back(earlier.opening);
    }
    return scenario;
  }

  Target judge(const Scenario& scenario) const {
    const Checker& checker = setting_.checker();
    if (process_.has_other_root) return {};
    // Without the program, the last opening's file says which loader to model.
    if (scenario.program.empty() &&
        (scenario.openings.empty() || !checker.system().open(scenario.openings.back().name)))
      return {};
    return checker.judge(Plan{scenario}, Depth::Full);
  }

  Finding unexplained(const std::string& file, const std::string& error) const {
    Finding finding{
        .message =
            format("the loader refused {}, and the files as they are now do not show why", base_name(file)),
        .object = file,
        .loader_error = error,
        .evidence =
            {"It may have been changed or removed since, or the process may have changed its folder."},
        .fixes = {{"check it where the process found it", "ldwhy check " + shell_quoted(file)}},
        .root = file};
    if (process_.has_other_root) {
      finding.message =
          format("the loader refused {}, in a process with another root folder", base_name(file));
      finding.evidence.clear();
      finding.fixes = {{"check it there, with ldwhy check --root"}};
    }
    return finding;
  }

  // A shell runs a script without #! by itself, after the kernel has refused it.
  void explain_exec() {
    const Checker& checker = setting_.checker();
    const std::string head = *checker.system().files.read_head(process_.program, kHeadSize);
    std::vector<Target> targets;
    if (process_.has_other_root) return;
    if (has_elf_magic(head)) targets.push_back(checker.judge(process_.program, Depth::Full));
    if (head.starts_with("#!"))
      targets = explain_log(parse_log(shell_complaint(process_.program, ENOENT)), ThisMachine(checker));
    for (Target& target : targets) {
      for (Finding& finding : target.findings) {
        if (finding.severity == Severity::Error && finding.confidence == Confidence::Proven)
          add(Kind::Death, std::move(finding));
      }
    }
  }

  void explain_start() {
    Target target = judge(scenario_before(0));
    result_.loaded = std::move(target.loaded);
    for (Finding& finding : target.findings) {
      const Kind kind = finding.severity == Severity::Error ? Kind::Death : Kind::Remark;
      add(kind, std::move(finding));
    }
    if (target.verdict == Verdict::Loads)
      add(Kind::Death, unexplained(process_.program, process_.last_error));
  }

  template <class Predicate>
  bool loads_later(size_t index, const Predicate& is_it) const {
    return std::any_of(process_.openings.begin() + static_cast<ptrdiff_t>(index), process_.openings.end(),
                       [&](const RecordedOpening& later) {
                         return later.progress == Progress::Done && is_it(later.opening.name);
                       });
  }

  void explain_refusals() {
    std::set<std::string> explained;
    for (size_t i = process_.openings.size(); i-- > process_.inherited;) {
      const RecordedOpening& refused = process_.openings[i];
      if (refused.progress == Progress::Done || refused.progress == Progress::Absent) continue;
      if (explained.insert(refused.opening.name).second)
        explain_refusal(i,
                        explained.size() <= kMostRefusalsModelled || refused.progress != Progress::Refused);
    }
    std::ranges::reverse(result_.observations);
  }

  void explain_refusal(size_t index, bool is_modelled) {
    const RecordedOpening& refused = process_.openings[index];
    const std::string& name = refused.opening.name;
    Scenario scenario = scenario_before(index);
    const std::vector<Finding> earlier = is_modelled ? judge(scenario).findings : std::vector<Finding>();
    scenario.openings.push_back(refused.opening);
    Target target = is_modelled ? judge(scenario) : Target{};
    const bool is_certain = refused.progress == Progress::Refused;
    if (!is_certain && target.verdict != Verdict::Fails) return;
    std::vector<Finding>& findings = target.findings;
    const bool is_gone = refused.existed && !setting_.checker().system().files.exists(name);
    std::erase_if(findings, [&](const Finding& finding) {
      return finding.severity != Severity::Error || is_gone ||
             std::ranges::any_of(earlier,
                                 [&](const Finding& known) { return is_same_fault(known, finding); });
    });
    if (findings.empty() && is_certain) {
      findings.push_back(unexplained(name, refused.error));
      if (!is_modelled) {
        findings[0].message = format("the loader refused {}", base_name(name));
        findings[0].evidence = {
            format("Causes are sought for a process's last {} refusals.", kMostRefusalsModelled)};
      }
      if (!refused.existed && refused.error.starts_with(name + ": cannot open")) findings[0].missing = name;
    }
    // Trying several names or folders in turn is how programs find a library.
    const auto was_not_found = [&](const Finding& finding) {
      return finding.missing == name || (has_slash(name) && finding.object == name && !refused.existed) ||
             finding.cause == Cause::WrongArchitecture;
    };
    if (std::ranges::all_of(findings, was_not_found) && loads_later(index, [&](const std::string& later) {
          return library_stem(later) == library_stem(name);
        }))
      return;
    const bool is_last = !loads_later(index, [](const std::string&) { return true; });
    for (Finding& finding : findings) {
      const Kind kind = is_probe(refused, finding) ? Kind::Probe : Kind::Refusal;
      add(kind, std::move(finding), is_last);
    }
  }

  bool is_probe(const RecordedOpening& refused, const Finding& finding) const {
    const auto& [name, caller] = std::tie(refused.opening.name, refused.opening.caller);
    if (finding.missing != name || has_slash(name)) return false;
    return is_gpu_driver(name) ||
           (is_shared_library_name(base_name(caller)) && !is_foreign_function_interface(caller));
  }

  bool killed_it(const Finding& finding) const {
    return std::ranges::any_of(finding.symbols, [&](const SymbolName& symbol) {
      return contains(process_.last_error + ',', format("undefined symbol: {},", symbol.name));
    });
  }

  void explain_end() {
    if (process_.inherited > 0 && process_.inherited == process_.openings.size() &&
        !process_.was_ended_by_loader)
      return;
    Target target = judge(scenario_before(process_.openings.size()));
    result_.loaded = std::move(target.loaded);
    for (Finding& finding : target.findings) {
      if (finding.severity != Severity::Error) {
        add(Kind::Remark, std::move(finding));
      } else if (killed_it(finding)) {
        if (!contains(finding.loader_error, process_.last_error))
          finding.loader_error = format("{}: {}", finding.object, process_.last_error);
        add(Kind::Death, std::move(finding));
      } else if (target.verdict == Verdict::FailsOnCall) {  // Anything worse, the real loader has refuted.
        add(Kind::Latent, std::move(finding));
      }
    }
    if (process_.was_ended_by_loader &&
        std::ranges::count(result_.observations, Kind::Death, &Observation::kind) == 0)
      add(Kind::Death, unexplained(process_.program, process_.last_error));
    // One that the model refuses, such as a truncated file, has died before its constructors.
    if (target.verdict == Verdict::Fails && !result_.observations.empty()) return;
    const auto stuck = std::ranges::find(process_.openings.rbegin(), process_.openings.rend(),
                                         Progress::Loading, &RecordedOpening::progress);
    if (stuck == process_.openings.rend() && process_.start == Progress::Done) return;
    const std::string& file = stuck == process_.openings.rend() ? process_.program : stuck->opening.name;
    add(Kind::Stuck, {.object = process_.initialising, .chain = {file}});
  }

  const RecordedProcess& process_;
  ProcessSetting setting_;
  std::string program_;  // Empty if its file is gone.
  Replay result_;
};

}  // namespace

Replay replay(const RecordedProcess& process, const Checker& checker) {
  return Replayer(process, checker).run();
}

std::string shell_complaint(const std::string& program, int error) {
  return format("{}: cannot execute{}", program,
                error == ENOENT ? ": required file not found" : " binary file");
}

RecordedProcess suppose_process(const std::string& program, const std::vector<Opening>& openings,
                                const TargetSystem& system) {
  RecordedProcess process{.program = program, .start = Progress::Refused};
  Scenario scenario{.program = program};
  if (!system.open(program) || simulate(system, scenario)->verdict() == Verdict::Fails) return process;
  process.start = Progress::Done;
  for (const Opening& opening : openings) {
    scenario.openings.push_back(opening);
    const auto simulated = simulate(system, scenario);
    const bool fails = simulated->verdict() == Verdict::Fails;
    process.openings.push_back({opening, fails ? Progress::Undone : Progress::Done});
    if (fails) scenario.openings.pop_back();
  }
  return process;
}

}  // namespace ldwhy
