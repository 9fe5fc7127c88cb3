#include "diagnose/causes/dll_causes.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/packages/passes.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/windows.hpp"
#include "findings/facts/windows_python.hpp"
#include "knowledge/windows_libraries.hpp"
#include "loader/simulate.hpp"
#include "loader/windows/paths.hpp"
#include "loader/windows/windows_process.hpp"
#include "python/modules.hpp"
#include "support/paths.hpp"

// The runtimes that all the packages of a Windows environment share.
namespace ldwhy {
namespace {

constexpr std::string_view kCxxRuntime = "msvcp140.dll";

// The conda package whose record lists the DLL in a folder that is searched.
const Package* conda_package_listing(const Review& review, const std::string& name) {
  const std::string& prefix = review.installed.python.prefix;
  for (const Package* package : review.installed.all()) {
    for (const std::string& path :
         package->is_conda() ? review.installed.libraries_of(*package) : Strings()) {
      const bool is_searched = directory_of(path) == prefix || directory_of(path).ends_with("/Library/bin");
      if (is_searched && dll_key(base_name(path)) == dll_key(name)) return package;
    }
  }
  return nullptr;
}

// What goes wrong if one module is imported after another, whose package has `copy`.
struct Clash {
  std::string victim;
  std::string toolset;
};

std::optional<Clash> clash_in(const Process& process, const Binary& copy) {
  for (const Fault& fault : process.faults) {
    if (fault.kind == FaultKind::OlderRuntime && fault.other->binary == &copy &&
        fault.effect == Effect::Fatal)
      return Clash{fault.object->path, fault.object->binary->toolset()};
  }
  return std::nullopt;
}

std::optional<Scenario> scenario_of(const Review& review, const Part& part) try {
  return review.checker.plan_for(part.path, Depth::Scan).scenario;
} catch (const UsageError&) {
  return std::nullopt;  // The scan has said so.
}

bool is_module(const Review& review, const Part& part) {
  return has_module_ending(part.path) && !module_name_of(review.system, part.path).empty();
}

// The first module, by the length of its name, whose import loads that copy.
std::optional<std::pair<const Part*, Scenario>> importer_of(const Review& review, const Part& copy) {
  const std::string top = top_entry(import_root_of(review.files, copy.path), review.root(copy.path));
  std::vector<const Part*> modules;
  for (const Part& part : review.parts) {
    if (is_module(review, part) && part.target->verdict == Verdict::Loads &&
        (part.owner == copy.owner || is_within(review.root(part.path), top)))
      modules.push_back(&part);
  }
  // Qt's core, on which its other modules build.
  std::ranges::stable_partition(modules,
                                [](const Part* part) { return contains(base_name(part->path), "Core."); });
  for (const Part* part : modules) {
    const auto scenario = scenario_of(review, *part);
    if (scenario && simulate(review.system, *scenario)->find_by_binary(review.system.open_named(copy.path)))
      return std::pair(part, *scenario);
  }
  return std::nullopt;
}

// Whether importing the package is sure to load a file of the one, and only later one of the other.
bool imports_in_order(const Review& review, const std::string& top, const Part& first, const Part& second) {
  const ImportTrace& trace = review.checker.knowledge().imports.on_windows.trace(
      review.installed.python, {{top.ends_with(".py") ? top : join_path(top, "__init__.py")}});
  const auto load_from = [&](const Part& part) {
    return std::ranges::find_if(trace.events, [&](const ImportEvent& event) {
      return event.kind == ImportEvent::Kind::ImportsModule && event.branch == 0 &&
             review.installed.with_library(event.path) == part.owner &&
             !contains(base_name(event.path), "sip.");
    });
  };
  return load_from(first) < load_from(second) && load_from(second) != trace.events.end();
}

void report_clash(Review& review, const Part& copy, const Part& importer, const Part& victim,
                  const Clash& clash) {
  const std::string first = import_that_loads(review, importer.path);
  const std::string second = import_that_loads(review, victim.path);
  const Fact evidence = fact::brings_old_runtime(first, review.shown(copy.path),
                                                 release_of_cxx_runtime(review.system.open_named(copy.path)),
                                                 clash.victim, clash.toolset);
  const auto complete = [&](Finding& finding) {
    finding.root += ' ' + second;
    finding.add(evidence);
    finding.add(remedy::import_before(second, first));
  };
  complete(review.add(importer.owner, Cause::RuntimeTooOld,
                      fact::import_order_spoils_runtime(first, second, kCxxRuntime), Severity::Warning,
                      copy.path));
  for (const Package* package : review.examined) {
    const auto required = review.installed.with_requirements(*package);
    const bool may_import_both = has(review.scope.packages, *package) ||
                                 (has(required, importer.owner) && has(required, victim.owner));
    if (!may_import_both || !review.installed.libraries_of(*package).empty()) continue;
    for (const std::string& top : review.installed.tops_of(*package)) {
      if (!imports_in_order(review, top, importer, victim)) continue;
      const std::string name(ModuleFile(top).module);
      Finding& finding = review.add(package, Cause::RuntimeTooOld,
                                    fact::imports_in_that_order(name, first, second), Severity::Error, top);
      finding.modules = {name};
      complete(finding);
    }
  }
}

}  // namespace

void name_conda_dlls(Review& review) {
  const PythonEnvironment& python = review.installed.python;
  const Package* interpreter = review.installed.find_conda("python");
  if (!python.is_windows || !interpreter) return;
  for (Target* target : review.targets) {
    for (Finding& finding : target->findings) {
      if (finding.lacking != Lacking::Library || finding.is_optional ||
          (finding.cause != Cause::NotInstalled && finding.cause != Cause::SearchPath))
        continue;
      std::optional<Remedy> cure;
      if (const Package* owner = conda_package_listing(review, finding.missing)) {
        cure = remedy::reinstall(*owner).run(PackageTool(review.system, *owner).reinstall());
        std::erase_if(finding.evidence, [](const Fact& one) { return one.is(fact::is_of_product); });
        finding.add(fact::comes_with(finding.missing, "the conda package " + owner->name));
        finding.root = owner->manifest;
        finding.is_of_packages = true;
      } else if (const std::string package = source_of_dll(finding.missing, "").conda;
                 !package.empty() && finding.cause == Cause::NotInstalled) {
        cure = remedy::install_dll_package(finding.missing, true)
                   .run(PackageTool(review.system, *interpreter).install({package}));
      }
      if (!cure) continue;
      const Binary* user = review.object_of(finding);
      const DllSource source = source_of_dll(finding.missing, user ? user->machine() : "");
      if (source.kind == DllSource::Kind::VisualCpp) {
        finding.add(fact::is_of_product(finding.missing, source.product, static_cast<Number>(source.kind)));
        finding.add(remedy::install_product(source.product, source.address).run(winget_command(source)));
      }
      std::erase_if(finding.remedies, [&](const Remedy& old) {
        return old == *cure || old.advice.is(remedy::install_dll_package);
      });
      finding.remedies.insert(finding.remedies.begin(), *cure);
    }
  }
}

void find_old_runtime_order(Review& review) {
  if (!review.installed.python.is_windows) return;
  for (const Part& copy : review.parts) {
    if (dll_key(base_name(copy.path)) != kCxxRuntime || import_root_of(review.files, copy.path).empty())
      continue;
    const auto importer = importer_of(review, copy);
    if (!importer) continue;
    const Binary& runtime = review.system.open_named(copy.path);
    std::vector<const Package*> reported{copy.owner, importer->first->owner};
    for (const Part& victim : review.parts) {
      if (has(reported, victim.owner) || !is_module(review, victim)) continue;
      auto scenario = scenario_of(review, victim);
      if (!scenario) continue;
      scenario->openings.insert(scenario->openings.begin(), importer->second.openings.begin(),
                                importer->second.openings.end());
      const auto clash = clash_in(*simulate(review.system, *scenario), runtime);
      if (!clash) continue;
      reported.push_back(victim.owner);
      if (!has(victim.target->findings, Cause::RuntimeTooOld, &Finding::cause))
        report_clash(review, copy, *importer->first, victim, *clash);
    }
  }
}

}  // namespace ldwhy
