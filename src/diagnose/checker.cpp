#include "diagnose/checker.hpp"

#include "diagnose/gpu/driver_libraries.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/hosts/windows/import_plan.hpp"
#include "diagnose/precedence.hpp"
#include "diagnose/windows/ground.hpp"
#include "findings/facts/hosts.hpp"
#include "findings/facts/windows.hpp"
#include "formats/gpu/cuda_containers.hpp"
#include "formats/pe/pe_binary.hpp"
#include "formats/signatures.hpp"
#include "knowledge/plugin_entries.hpp"
#include "loader/simulate.hpp"
#include "loader/windows/paths.hpp"
#include "loader/windows/windows_process.hpp"
#include "os/own_windows.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::vector<LoadedFile> list_loaded_files(const Process& process) {
  Scope objects = process.load_order;
  std::erase_if(objects, [](const LoadedObject* object) { return object->path.empty(); });
  // Tidying a path asks the disk, and a hundred libraries may share one winding folder.
  const Memo<std::string> folders;
  const auto shown = [&](const LoadedObject& object) {
    if (!is_absolute(object.path)) return path_of(process, object);
    const std::string folder(directory_of(object.path));
    return join_path(folders.get(folder, [&] { return process.system.files.shown(folder); }),
                     base_name(object.path));
  };
  std::vector<LoadedFile> files;
  for (const LoadedObject* object : objects) {
    LoadedFile& file = files.emplace_back(LoadedFile{shown(*object)});
    for (const Request* request : object->requests) {
      if (request->kind == Request::Kind::Delayed) continue;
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

// A failure must show in the exit status, even if no cause has taken it up.
Finding unexplained_failure(const Process& process) {
  const Fault& fault = *std::ranges::min_element(process.faults, {}, &Fault::effect);
  const std::string object = path_of(process, fault.object ? *fault.object : process.program());
  return {.message = fact::fails_unexplained(object),
          .object = object,
          .loader_error = process.error_line(fault),
          .root = object};
}

}  // namespace

Checker::Checker(const Inventory& inventory, CheckSettings settings)
    : inventory_(inventory),
      settings_(std::move(settings)),
      knowledge_(std::make_unique<HostKnowledge>(inventory, settings_)) {
  for (const Opening& opening : settings_.earlier_openings) {
    if (has_slash(opening.name)) system().open_named(opening.name);
  }
  if (settings_.host.empty()) return;
  if (!system().open_named(settings_.host).names_loader()) {
    throw UsageError(format("--host {}: not a dynamically linked ELF program, nor one for Windows",
                            system().files.to_user_path(settings_.host)));
  }
}

Checker::~Checker() = default;

std::unique_ptr<Process> Checker::choose_process(const std::string& path, Depth depth, Plan& plan) const {
  const Binary& binary = system().open_named(path);
  if (is_appimage(binary.bytes())) {
    throw UsageError(
        format("{}: not examined: this is an AppImage, which only check, tree and needs read, and only from "
               "the disk",
               system().files.to_user_path(path)));
  }
  if (matches_any_glob("cuda* amdgpu*", binary.machine()) ||
      binary.bytes().starts_with(kCudaContainerStart)) {
    throw UsageError(
        format("{}: not examined: this is GPU code, which no loader opens; name the library or program that "
               "holds it",
               system().files.to_user_path(path)));
  }
  if (kRunsOnWindows && !system().settings.is_elsewhere && settings_.host.empty() &&
      has_elf_magic(binary.bytes()) && !is_named_for_windows(path)) {
    throw UsageError(
        format("{}: not examined: this file is for Linux; name the files of a Linux system with --root",
               system().files.to_user_path(path)));
  }
  const bool is_on_linux = settings_.host.empty() && is_wanted_on_linux(*knowledge_, path, binary);
  if (const PeBinary* pe = if_pe(binary); pe && pe->is_managed_only() && !is_on_linux) {
    throw UsageError(
        format("{}: not examined: this is a .NET assembly, whose references its runtime resolves",
               system().files.to_user_path(path)));
  }
  Scenario& scenario = plan.scenario = {.program = settings_.host,
                                        .openings = settings_.earlier_openings,
                                        .dll_directories = settings_.dll_directories,
                                        .is_on_linux = is_on_linux};
  if (binary.is_program() && (settings_.host.empty() || depth == Depth::Scan)) {
    scenario.program = path;
    scenario.judges_program = true;
  } else {
    scenario.openings.push_back({has_slash(path) ? path : "./" + path});
  }
  if (is_scenario_of_windows(system(), scenario)) {
    for (const Opening& opening : settings_.earlier_openings) {
      if (!has_slash(opening.name) && !is_named_for_windows(opening.name))
        throw UsageError(format("--after {}: no such file; for a module, name its .pyd", opening.name));
    }
    if (depth == Depth::Full && !is_windows_machine(system()))
      plan.assumptions.push_back(fact::judged_on_new_windows());
  }
  if (!settings_.host.empty() || !binary.is_dynamic() || is_on_linux) {
    if (!settings_.host.empty() && binary.is_dynamic() && !binary.is_for_windows() &&
        !scenario.judges_program)
      plan.host = find_plugin_entry(binary, path).host;
    if (plan.host)
      scenario.openings.back().companions =
          modules_opened_before(*knowledge_, *plan.host, settings_.host, path);
    auto process = simulate(system(), scenario);
    trust_named_driver(*process, plan);
    if (process->is_windows()) {
      check_module_in_host(*knowledge_, path, *process, plan);
    } else if (plan.host) {
      check_plugin(*knowledge_, *process, plan);
    }
    return process;
  }

  auto process = settle_host(*knowledge_, path, depth, plan);
  // A scan meets libraries, such as the sanitizers', that are only ever linked to programs.
  if (depth == Depth::Scan && scenario.program.empty() && !plan.absences.interpreter &&
      scenario.openings.size() == 1 && std::ranges::any_of(process->faults, is_peculiar_to_dlopen)) {
    scenario.links_last_opening = true;
    plan.assumptions.push_back(fact::judged_as_linked());
    return simulate(system(), scenario);
  }
  if (depth == Depth::Full && scenario.program.empty() && !plan.absences.interpreter &&
      plan.absences.symbols.empty())
    plan.assumptions.push_back(process->is_windows() ? fact::judged_in_bare_windows_program()
                                                     : fact::judged_in_bare_program());
  return process;
}

Plan Checker::plan_for(const std::string& path, Depth depth) const {
  Plan plan;
  choose_process(path, depth, plan);
  return plan;
}

Target Checker::judge(const std::string& path, Depth depth, bool spares_advice) const {
  Plan plan;
  const auto process = choose_process(path, depth, plan);
  // An extension module is seldom optional.
  spares_advice = spares_advice && depth == Depth::Scan && !process->faults.empty() &&
                  !process->is_windows() && knowledge_->place_of(path).environment &&
                  !ModuleFile(path).is_tagged();
  Target target = judge(plan, *process, depth, spares_advice);
  target.path = system().files.to_user_path(path);
  return target;
}

Target Checker::judge(const Plan& plan, Depth depth) const {
  return judge(plan, *simulate(system(), plan.scenario), depth, false);
}

Target Checker::judge(const Plan& plan, const Process& process, Depth depth, bool spares_advice) const {
  Target target{.path = "", .verdict = process.verdict(), .findings = plan.findings};
  if (depth == Depth::Full) target.loaded = list_loaded_files(process);
  const Inquiry inquiry(inventory_, depth);
  append(target.findings,
         diagnose(process, plan, inquiry, settings_.audit, spares_advice ? &target.lacks_advice : nullptr));
  if (target.verdict != Verdict::Loads && !has_error(target.findings)) {
    if (plan.absences.any()) {
      target.verdict = Verdict::Loads;
    } else {
      target.findings.push_back(unexplained_failure(process));
    }
  }
  if (plan.host) explain_for_host(inquiry, process, plan, target.findings);
  doubt_missing_dlls(plan, target.findings);
  // The loader accepts a second runtime, which then crashes as it starts.
  const bool has_second_runtime = std::ranges::any_of(target.findings, [](const Finding& finding) {
    return is_error(finding) && finding.cause == Cause::DuplicateRuntime;
  });
  if (has_second_runtime || has_error(plan.findings)) target.verdict = Verdict::Fails;
  const std::string module =
      has_error(target.findings) ? module_name_of(system(), subject_of(plan.scenario)) : "";
  for (Finding& finding : target.findings) {
    address_reader(inquiry, finding, !settings_.judges_package);
    if (finding.severity == Severity::Error && !module.empty()) finding.modules = {module};
  }
  for (const Fact& assumption : plan.assumptions) target.findings.push_back(assumption_note(assumption));
  for (const auto& [library, assumption] : plan.absences.libraries) {
    target.findings.push_back(assumption_note(assumption));
    target.findings.back().missing = library;
  }
  return target;
}

}  // namespace ldwhy
