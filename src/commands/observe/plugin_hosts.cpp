#include "commands/observe/replay.hpp"
#include "diagnose/hosts/rules.hpp"
#include "diagnose/precedence.hpp"
#include "findings/facts/plugins.hpp"
#include "loader/simulate.hpp"
#include "support/paths.hpp"

// What a known host makes of the plugins that it has opened. The loader has no part in most of that.
namespace ldwhy {
namespace {

using Kind = Observation::Kind;

class PluginJudge {
 public:
  PluginJudge(const RecordedProcess& process, const Checker& checker, const Process& modelled, Replay& result)
      : process_(process), checker_(checker), modelled_(modelled), result_(result) {}

  void judge(size_t index, const PluginHost& host) {
    const RecordedOpening& one = process_.openings[index];
    Plan plan{.scenario = {.program = process_.program, .openings = {one.opening}}, .host = &host};
    check_plugin(checker_.knowledge(), modelled_, plan);
    const std::string shown = inquiry_.shown(one.opening.name).path;
    for (Observation& failure : result_.observations) {
      if (failure.kind == Kind::Remark || failure.kind == Kind::Stuck || failure.is_absent ||
          !has(failure.findings, shown, &Finding::object))
        continue;
      const std::string missing = failure.findings[0].missing;
      append(failure.findings, std::exchange(plan.findings, {}));
      explain_for_host(inquiry_, modelled_, plan, failure.findings);
      if (failure.findings.size() == 1) failure.findings[0].missing = missing;
      for (Finding& finding : failure.findings) {
        if (finding.cause == Cause::LoadOrder) note_later_sibling(index, finding);
        address_reader(inquiry_, finding, false);
      }
    }
    if (one.progress != Progress::Done) return;
    const auto later = std::span(process_.openings).subspan(index + 1);
    for (Finding& finding : plan.findings) {
      address_reader(inquiry_, finding, false);
      const Kind kind = is_error(finding) ? Kind::Refusal : Kind::Remark;
      result_.observations.push_back({kind,
                                      {std::move(finding)},
                                      process_.pid,
                                      !has(later, Progress::Done, &RecordedOpening::progress)});
    }
  }

 private:
  void note_later_sibling(size_t index, Finding& finding) const {
    for (const RecordedOpening& later : std::span(process_.openings).subspan(index + 1)) {
      if (later.is_loaded() && !finding.providers.empty() &&
          inquiry_.files.is_same_file(later.opening.name, finding.providers[0]))
        finding.message = fact::is_loaded_too_early(finding.object, finding.providers[0], true);
    }
  }

  const RecordedProcess& process_;
  const Checker& checker_;
  const Inquiry inquiry_{checker_.inventory(), Depth::Full};
  const Process& modelled_;
  Replay& result_;
};

}  // namespace

void judge_plugins(const RecordedProcess& process, const Checker& checker, Replay& result) {
  if (process.has_other_root || process.openings.size() == process.inherited) return;
  Scenario scenario{.program = process.program};
  for (const RecordedOpening& one : process.openings) {
    // Such as libjvm.so, or Apache's libphp.so.
    if (one.is_loaded() && one.opening.global) scenario.openings.push_back(one.opening);
  }
  const auto modelled = simulate(checker.system(), scenario);
  if (!modelled->loader || modelled->is_windows()) return;
  std::vector<const PluginHost*> hosts;
  for (const PluginHost& host : kPluginHosts) {
    if (has_host(modelled->load_order, modelled->program().path, host)) hosts.push_back(&host);
  }
  PluginJudge judge(process, checker, *modelled, result);
  NameSet seen;
  for (size_t i = process.inherited; i < process.openings.size() && !hosts.empty(); ++i) {
    const RecordedOpening& one = process.openings[i];
    const Binary* binary = one.existed ? checker.system().open(one.opening.name).or_empty() : nullptr;
    if (!binary || !binary->is_dynamic() || !seen.insert(one.opening.name).second) continue;
    if (const PluginHost* host = find_plugin_entry(*binary, one.opening.name).host; has(hosts, host))
      judge.judge(i, *host);
  }
}

}  // namespace ldwhy
