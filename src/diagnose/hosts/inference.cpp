#include "diagnose/gpu/driver_libraries.hpp"
#include "diagnose/hosts/rules.hpp"
#include "diagnose/hosts/windows/import_plan.hpp"
#include "loader/simulate.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

using HostRule = bool (*)(Subject&, const Lack&);

// The firmer evidence first.
constexpr auto kLibraryRules = std::to_array<HostRule>(
    {use_interpreter,           use_earlier_imports, use_required_packages, use_global_preloads,
     use_libraries_of_host,     use_sibling_plugins, use_family_libraries,  use_loading_source,
     trust_absent_requirements, use_known_host,      use_family_symbols,    use_host_program,
     use_host_library,          use_installed_host,  trust_absent_host,     use_package_program,
     use_package_libraries,     use_package_symbols, trust_outer_host,      doubt_unknown_host});
// A program is its own host.
constexpr auto kProgramRules = std::to_array<HostRule>({trust_absent_requirements, use_package_libraries});

// Each round supplies one more level of dependencies.
constexpr int kMostRounds = 200;

Lack lack_of(const Process& process, const Absences& absences) {
  Lack lack{process};
  for (const Fault& fault : process.faults) {
    if (fault.effect > Effect::FatalOnCall) continue;
    if (fault.kind == FaultKind::Library && !fault.request->fatal_attempt() &&
        !has_slash(fault.request->name) && !absences.libraries.contains(fault.request->name)) {
      lack.libraries.push_back(fault.request);
    } else if (fault.kind == FaultKind::MissingSymbol && !absences.supplies(fault.symbol.text)) {
      lack.symbols.push_back(&fault);
    }
  }
  return lack;
}

bool is_whole(const Lack& lack) {
  return lack.libraries.empty() && lack.symbols.empty() &&
         std::ranges::none_of(lack.process.faults, [](const Fault& fault) {
           return fault.kind == FaultKind::MissingVersion && fault.effect == Effect::Fatal;
         });
}

}  // namespace

bool Subject::is_extension() const { return has_init_function(binary, imported_name(files(), path)); }

const RequiredPackages* Subject::requirements() const {
  if (!place().environment || !family().package) return nullptr;
  PythonEnvironment environment = *place().environment;
  if (python) append(environment.site_folders, python->module_folders());
  return &knowledge.required_by(*family().package, environment, path);
}

void Subject::open_first(Opening opening) const {
  plan.scenario.openings.insert(plan.scenario.openings.end() - 1, std::move(opening));
}

Strings Lack::library_names() const {
  Strings names(libraries.size());
  std::ranges::transform(libraries, names.begin(), &Request::name);
  return names;
}

std::vector<HashedName> Lack::symbol_names() const {
  std::vector<HashedName> names(symbols.size());
  std::ranges::transform(symbols, names.begin(), &Fault::symbol);
  return names;
}

bool Lack::is_missing(const Supplier& file) const {
  return std::ranges::any_of(libraries,
                             [&](const Request* request) { return has(file.names, request->name); });
}

bool Lack::is_defined_by(const Suppliers& files, const Fault& fault) const {
  return std::ranges::any_of(
      files, [&](const Supplier& file) { return process.would_bind(*file.binary, fault).has_value(); });
}

size_t Lack::supplied_by(const Binary& binary) const {
  if (!binary.fits_with(*process.loader)) return 0;
  return static_cast<size_t>(std::ranges::count_if(
      symbols, [&](const Fault* fault) { return process.would_bind(binary, *fault).has_value(); }));
}

std::unique_ptr<Process> settle_host(const HostKnowledge& knowledge, const std::string& path, Depth depth,
                                     Plan& plan) {
  const TargetSystem& system = knowledge.system;
  Subject subject{knowledge, path, system.open_named(path), depth, plan};
  if (subject.binary.is_for_windows()) return settle_windows_host(subject);
  const bool is_program = plan.scenario.judges_program;
  const auto rules = is_program ? std::span<const HostRule>(kProgramRules) : kLibraryRules;
  if (is_program) check_listed_modules(subject);
  if (!is_program) begin_with_python(subject);
  if (!is_program && !subject.python) begin_with_known_host(subject);
  auto process = simulate(system, plan.scenario);
  for (int round = 0; process->loader && process->target; ++round) {
    if (round == kMostRounds) {
      throw UsageError(format("{}: not examined: its host is not found in {} steps; name it with --host",
                              system.files.to_user_path(path), kMostRounds));
    }
    trust_named_driver(*process, plan);
    const Lack lack = lack_of(*process, plan.absences);
    if (is_whole(lack)) break;
    subject.doubtful_step.reset();
    if (std::ranges::none_of(rules, [&](HostRule rule) { return rule(subject, lack); })) {
      if (subject.doubtful_step) refuse_doubtful_step(system.files, path, *subject.doubtful_step);
      break;
    }
    process = simulate(system, plan.scenario);
  }
  if (plan.absences.interpreter &&
      lack_of(*process, {}).symbols.size() > lack_of(*process, plan.absences).symbols.size())
    subject.assume(fact::python_is_trusted(""));
  if (subject.python && process->target) check_module_name(subject);
  if (!plan.host) return process;
  check_plugin(knowledge, *process, plan);
  check_lines_of_module(subject);
  return process;
}

}  // namespace ldwhy
