#include "diagnose/checker.hpp"

#include <algorithm>

#include "diagnose/diagnose.hpp"
#include "diagnose/wording.hpp"
#include "loader/simulate.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::vector<LoadedFile> list_loaded_files(const Process& process) {
  Scope objects = process.load_order;
  std::erase_if(objects, [](const LoadedObject* object) { return object->path.empty(); });
  std::vector<LoadedFile> files;
  for (const LoadedObject* object : objects) {
    LoadedFile& file = files.emplace_back(LoadedFile{path_of(process, *object)});
    for (const Request* request : object->requests) {
      file.needs.push_back({request->name, std::nullopt});
      if (const auto found = std::ranges::find(objects, request->object); found != objects.end()) {
        file.needs.back().file = static_cast<size_t>(found - objects.begin());
      }
    }
  }
  return files;
}

bool is_peculiar_to_dlopen(const Fault& fault) {
  const Attempt* fatal = fault.request ? fault.request->fatal_attempt() : nullptr;
  return fault.kind == FaultKind::StaticTls || (fatal && fatal->rejection == Rejection::NotOpenable);
}

}  // namespace

Checker::Checker(const Inventory& inventory, CheckSettings settings)
    : inventory_(inventory), settings_(std::move(settings)) {
  for (const Opening& opening : settings_.earlier_openings) {
    if (has_slash(opening.name)) system().images.open_named(opening.name);
  }
  if (settings_.host.empty()) return;
  const Image& host = system().images.open_named(settings_.host);
  if (!host.find_segment(PT_INTERP)) {
    throw UsageError(format("--host {}: not a dynamically linked ELF program",
                            system().files.to_user_path(settings_.host)));
  }
}

Plan Checker::plan_for(const std::string& path, Depth depth) const {
  const Image& image = system().images.open_named(path);
  Plan plan{{.program = settings_.host, .openings = settings_.earlier_openings}};
  Scenario& scenario = plan.scenario;
  if (image.is_program() && (settings_.host.empty() || depth == Depth::Scan)) {
    scenario.program = path;
    scenario.judges_program = true;
    return plan;
  }
  scenario.openings.push_back({has_slash(path) ? path : "./" + path});
  if (settings_.host.empty() && depth == Depth::Full && image.dynamic) {
    plan.assumptions.emplace_back(
        "judged as opened with RTLD_NOW by a program that has loaded only the C library; --host names "
        "another");
  }
  return plan;
}

Target Checker::judge(const std::string& path, Depth depth) const {
  Target target = judge(plan_for(path, depth), depth);
  target.path = system().files.to_user_path(path);
  return target;
}

Target Checker::judge(const Plan& plan, Depth depth) const {
  const Scenario& scenario = plan.scenario;
  const auto process = simulate(system(), scenario);

  // A scan meets libraries, such as the sanitizers', that are only ever linked to programs.
  const bool may_be_linked = depth == Depth::Scan && scenario.program.empty() &&
                             !scenario.links_last_opening && scenario.openings.size() == 1;
  if (may_be_linked && std::ranges::any_of(process->faults, is_peculiar_to_dlopen)) {
    Plan linked = plan;
    linked.scenario.links_last_opening = true;
    linked.assumptions.emplace_back("judged as linked to a program, because dlopen would refuse it");
    return judge(linked, depth);
  }

  Target target{.path = "", .verdict = process->verdict()};
  if (depth == Depth::Full) target.loaded = list_loaded_files(*process);
  target.findings = diagnose(*process, scenario, inventory_, {.depth = depth, .audit = settings_.audit});
  for (const std::string& assumption : plan.assumptions) {
    target.findings.push_back(
        {.severity = Severity::Note, .cause = Cause::Assumption, .message = assumption, .root = assumption});
  }
  return target;
}

}  // namespace ldwhy
