#include "commands/observe/replay.hpp"

#include <cerrno>
#include <set>

#include "commands/explain/explain.hpp"
#include "diagnose/elf/clashes.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/precedence.hpp"
#include "files/memory_tree.hpp"
#include "findings/facts/clashes.hpp"
#include "findings/facts/copied_data.hpp"
#include "findings/facts/runs.hpp"
#include "formats/signatures.hpp"
#include "knowledge/qt.hpp"
#include "loader/simulate.hpp"
#include "os/native_paths.hpp"
#include "os/own_windows.hpp"
#include "python/windows/layout.hpp"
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

// The model of the machine as one recorded process saw it. A script may have changed the variables or the
// working folder before starting it.
class ProcessSetting {
 public:
  ProcessSetting(const RecordedProcess& process, const Checker& own) : own_(own) {
    if (process.folder.empty()) return;
    const FileTree& files = own.system().files;
    MachineSettings settings = own.system().settings;
    Strings names{"LD_LIBRARY_PATH", "LD_PRELOAD",       "LD_AUDIT",      "LD_BIND_NOW",
                  "LD_DYNAMIC_WEAK", "LD_ASSUME_KERNEL", "GLIBC_TUNABLES"};
    names.insert(names.end(), kQtPathVariables.begin(), kQtPathVariables.end());
    for (const std::string& name : names) {
      const std::string value(process.variable(name));
      if (settings.variables.get(name) == value) continue;
      settings.variables.set(name, value);
      assumptions.push_back(fact::ran_with(process.program, name, value));
    }
    if (!files.is_same_file(process.folder, ".") && depends_on_folder(process))
      files_.emplace(files, process.folder);
    if (assumptions.empty() && !files_) return;
    Strings trees;
    for (const std::string& tree : own.inventory().search_trees) trees.push_back(files.absolute(tree));
    system_.emplace(files_ ? *files_ : files, std::move(settings));
    other_.emplace(inventory_.emplace(*system_, std::move(trees)), CheckSettings{});
  }

  const Checker& checker() const { return other_ ? *other_ : own_; }

  Facts assumptions;

 private:
  struct SeenFromFolder final : MemoryTree {
    SeenFromFolder(const FileTree& files, std::string path) : MemoryTree(&files), folder(std::move(path)) {}
    std::string working_directory() const override { return folder; }
    std::string to_user_path(const std::string& path) const override { return without_dots(absolute(path)); }
    std::string folder;
  };

  static bool depends_on_folder(const RecordedProcess& process) {
    const auto is_relative = [](std::string_view path) {
      return !is_absolute(path) && !path.starts_with('$');
    };
    const auto lists_relative = [&](const std::string& variable) {
      return process.variables.contains(variable) &&
             std::ranges::any_of(split(process.variable(variable), ":; "), is_relative);
    };
    return is_relative(process.program) || lists_relative("LD_LIBRARY_PATH") ||
           lists_relative("LD_PRELOAD") || process.start == Progress::Refused || !process.openings.empty();
  }

  const Checker& own_;
  std::optional<SeenFromFolder> files_;
  std::optional<TargetSystem> system_;
  std::optional<Inventory> inventory_;
  std::optional<Checker> other_;
};

class Replayer {
 public:
  Replayer(const RecordedProcess& process, const Checker& checker)
      : process_(process), setting_(process, checker) {
    const Binary* binary = checker_.system().open(process.program).or_empty();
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
      if (!program_.empty()) judge_plugins(process_, checker_, result_);
      if (process_.has_crashed) explain_crash();
    }
    const bool has_fault = std::ranges::any_of(result_.observations, [](const Observation& one) {
      return one.kind != Kind::Probe && !one.findings.empty();
    });
    for (const Fact& assumption : has_fault ? setting_.assumptions : Facts())
      add(Kind::Remark, assumption_note(assumption));
    return std::move(result_);
  }

 private:
  void add(Kind kind, Finding finding) {
    result_.observations.push_back({kind, {std::move(finding)}, process_.pid});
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
    if (process_.has_other_root) return {};
    // Without the program, the last opening's file says which loader to model.
    if (scenario.program.empty() &&
        (scenario.openings.empty() || !checker_.system().open(scenario.openings.back().name)))
      return {};
    return checker_.judge(Plan{scenario}, Depth::Full);
  }

  Finding unexplained(const std::string& file, const std::string& error, bool was_modelled = true) const {
    const bool is_elsewhere = process_.has_other_root;
    Finding finding{.message = fact::was_refused(file, is_elsewhere, was_modelled),
                    .object = to_native_path(file),
                    .loader_error = error,
                    .root = file};
    finding.add(remedy::check_where_found(is_elsewhere)
                    .run(is_elsewhere ? "" : "ldwhy check " + shell_quoted(to_native_path(file))));
    if (is_elsewhere) return finding;
    finding.add(was_modelled ? fact::may_have_changed_since()
                             : fact::only_last_are_explained(kMostRefusalsModelled));
    address_reader({checker_.inventory(), Depth::Full}, finding, true);
    return finding;
  }

  // A shell runs a script without #! by itself, after the kernel has refused it.
  void explain_exec() {
    const std::string head = checker_.system().files.read_head(process_.program, kHeadSize).or_empty();
    std::vector<Target> targets;
    if (process_.has_other_root) return;
    if (has_elf_magic(head)) targets.push_back(checker_.judge(process_.program, Depth::Full));
    if (head.starts_with("#!"))
      targets = explain_log(parse_log(shell_complaint(process_.program, ENOENT)), NamedFiles(checker_));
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

  void explain_refusals() {
    std::set<std::string> explained;
    std::vector<FailedOpening> failures;
    for (size_t i = process_.openings.size(); i-- > process_.inherited;) {
      const RecordedOpening& refused = process_.openings[i];
      const std::string& name = refused.opening.name;
      if (refused.progress == Progress::Done || refused.progress == Progress::Absent ||
          !explained.insert(name).second)
        continue;
      const bool is_certain = refused.progress == Progress::Refused;
      const bool is_modelled = explained.size() <= kMostRefusalsModelled || !is_certain;
      Findings findings = is_modelled ? new_errors_of(i) : Findings();
      if (findings.empty() && is_certain && tells_of_failed_start_up(refused.error)) {
        findings.push_back(failed_start_up(i));
      } else if (findings.empty() && is_certain) {
        findings.push_back(unexplained(name, refused.error, is_modelled));
        if (!refused.existed && refused.error.starts_with(name + ": cannot open")) findings[0].missing = name;
      }
      // The model goes on to the faults of a copy that lies elsewhere.
      const auto others = std::ranges::stable_partition(findings, [&](const Finding& finding) {
        return finding.missing == name ||
               (is_certain && has_slash(name) && finding.object == name && !refused.existed);
      });
      const bool is_absent = others.begin() != findings.begin();
      for (Finding& finding : findings) {
        if (is_absolute(finding.missing)) finding.missing = to_native_path(finding.missing);
      }
      if (!findings.empty()) failures.push_back({i, std::move(findings), is_absent});
    }
    std::ranges::reverse(failures);
    result_.observations = fold_retries(process_, failures);
  }

  Findings new_errors_of(size_t index) const {
    const RecordedOpening& refused = process_.openings[index];
    if (refused.existed && !checker_.system().files.exists(refused.opening.name)) return {};
    Scenario scenario = scenario_before(index);
    const Findings earlier = judge(scenario).findings;
    scenario.openings.push_back(refused.opening);
    Target target = judge(scenario);
    if (refused.progress != Progress::Refused && target.verdict != Verdict::Fails) return {};
    std::erase_if(target.findings, [&](const Finding& finding) {
      return finding.severity != Severity::Error || std::ranges::any_of(earlier, [&](const Finding& known) {
               return is_same_fault(known, finding);
             });
    });
    return std::move(target.findings);
  }

  // No file shows that a DllMain will fail. A runtime that is older than its user is the one thing that hints
  // at it.
  Finding failed_start_up(size_t index) const {
    const RecordedOpening& refused = process_.openings[index];
    Scenario scenario = scenario_before(index);
    const Findings earlier = judge(scenario).findings;
    scenario.openings.push_back(refused.opening);
    for (Finding& finding : judge(scenario).findings) {
      const auto is_same = [&](const Finding& known) { return is_same_fault(known, finding); };
      if (finding.cause != Cause::RuntimeTooOld || std::ranges::any_of(earlier, is_same)) continue;
      finding.confidence = Confidence::Likely;
      finding.loader_error = refused.error;
      return std::move(finding);
    }
    const std::string file = checker_.system().files.shown(refused.opening.name);
    return {.message = fact::start_up_failed(file),
            .object = file,
            .loader_error = refused.error,
            .evidence = {fact::usual_failures_to_start()},
            .remedies = {remedy::import_it_alone(),
                         remedy::send_bug_report().run("ldwhy doctor " + shell_quoted(file))},
            .root = file};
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
      } else if (process_.loader_fakes_absent_names && finding.lacking == Lacking::Symbols) {
        finding.add(fact::only_wine_loads_it());
        add(Kind::Remark, std::move(finding));
      } else if (is_of_copied_data(finding) || (finding.cause == Cause::RuntimeTooOld &&
                                                finding.lacking == Lacking::Nothing && kRunsOnWindows)) {
        // No loader refuses this. It crashes where the newer code first meets the older.
        if (!process_.has_failed) finding.severity = Severity::Warning;
        add(process_.has_failed ? Kind::Death : Kind::Remark, std::move(finding));
      } else if (target.verdict == Verdict::FailsOnCall) {  // Anything worse, the real loader has refuted.
        add(Kind::Latent, std::move(finding));
      }
    }
    if (process_.was_ended_by_loader && !has(result_.observations, Kind::Death, &Observation::kind))
      add(Kind::Death, unexplained(process_.program, process_.last_error));
    // One that the model refuses, such as a truncated file, has died before its constructors.
    const auto has_findings = [](const Observation& one) { return !one.findings.empty(); };
    if (target.verdict == Verdict::Fails && std::ranges::any_of(result_.observations, has_findings)) return;
    const auto stuck = std::ranges::find(process_.openings.rbegin(), process_.openings.rend(),
                                         Progress::Loading, &RecordedOpening::progress);
    if (stuck == process_.openings.rend() && process_.start == Progress::Done) return;
    const std::string& file = stuck == process_.openings.rend() ? process_.program : stuck->opening.name;
    add(Kind::Stuck, {.object = process_.initialising, .chain = {file}});
  }

  void explain_crash() {
    if (program_.empty() || process_.has_other_root) return;
    const Scenario scenario = scenario_before(process_.openings.size());
    const auto modelled = simulate(checker_.system(), scenario);
    if (!modelled->loader || modelled->is_windows()) return;
    const LoadInquiry inquiry(*modelled, checker_.inventory(), Depth::Full, subject_of(scenario));
    Findings clashes;
    find_second_hosts(inquiry, true, clashes);
    find_mixed_qt(inquiry, scenario, true, clashes);
    // Qt also aborts when a plugin is refused, and the loader has said why.
    const auto is_last_refusal = [](const Observation& one) {
      return one.kind == Kind::Refusal && one.is_last && !one.is_absent && !one.findings.empty();
    };
    if (std::ranges::any_of(result_.observations, is_last_refusal)) return;
    for (Finding& finding : clashes) {
      std::erase_if(result_.observations, [&](const Observation& one) {
        return one.kind == Kind::Stuck ||
               (one.findings.size() == 1 && is_same_fault(one.findings[0], finding));
      });
      finding.severity = Severity::Error;
      finding.add(fact::process_then_crashed(program_));
      address_reader(inquiry, finding, true);
      add(Kind::Death, std::move(finding));
    }
  }

  const RecordedProcess& process_;
  ProcessSetting setting_;
  const Checker& checker_ = setting_.checker();
  std::string program_;  // Empty if its file is gone.
  Replay result_;
};

// conda's Python adds some before the probe has begun.
RecordedProcess with_folders_of_python(RecordedProcess process, const Checker& checker) {
  const auto& python = checker.knowledge().named_python;
  const Strings folders = python ? windows_python_of(checker.system(), *python).dll_folders : Strings();
  for (RecordedOpening& one : process.openings)
    one.opening.added_folders.insert(one.opening.added_folders.begin(), folders.begin(), folders.end());
  return process;
}

// Native code loads libraries too, unseen by the probe, and each then answers to its name. They go where the
// order of loading shows them among the openings.
RecordedProcess with_unseen_loads(RecordedProcess process, const TargetSystem& system) {
  if (process.modules.empty()) return process;
  Scenario scenario{.program = process.program};
  for (const RecordedOpening& one : process.openings) {
    if (one.is_loaded()) scenario.openings.push_back(one.opening);
  }
  const auto modelled = simulate(system, scenario);
  const auto is_modelled = [&](const std::string& path) {
    const LoadedObject* object = modelled->find_by_name(base_name(path));
    return object && system.files.is_same_file(object->path, path);
  };
  const std::string windows = own_windows_folder();
  auto place = process.openings.begin();
  for (const std::string& path : process.modules) {
    const auto opens_it = [&](const RecordedOpening& one) {
      return one.is_loaded() &&
             lowercase(one.opening.name) == lowercase(has_slash(one.opening.name) ? path : base_name(path));
    };
    if (const auto seen = std::find_if(place, process.openings.end(), opens_it);
        seen != process.openings.end()) {
      place = seen + 1;
    } else if (path != process.program && !is_within(path, windows) && !is_modelled(path)) {
      place = process.openings.insert(place, {{path}, Progress::Done}) + 1;
    }
  }
  return process;
}

}  // namespace

Replay replay(const RecordedProcess& process, const Checker& checker) {
  if (!kRunsOnWindows) return Replayer(process, checker).run();
  const RecordedProcess whole = with_unseen_loads(with_folders_of_python(process, checker), checker.system());
  return Replayer(whole, checker).run();
}

bool tells_of_failed_start_up(std::string_view message) {
  return kRunsOnWindows &&
         has(parse_log(message).errors, WindowsError::InitFailed, &PastedError::windows_error);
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
