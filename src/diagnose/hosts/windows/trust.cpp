#include "diagnose/hosts/windows/import_plan.hpp"
#include "findings/facts/windows_python.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/windows_libraries.hpp"
#include "loader/windows/paths.hpp"
#include "python/modules.hpp"
#include "python/versions.hpp"
#include "python/windows/layout.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// The DLLs that no source accounts for, and that are there all the same where the file is used.
namespace ldwhy {
namespace {

bool needs(const Binary& binary, const std::string& key) {
  return has(binary.needs(), key, dll_key) || has(binary.delayed_needs(), key, dll_key);
}

bool is_tied_to(const Package& own, const std::string& requirement, const std::string& library) {
  const DllSource source = source_of_dll(library, "");
  const std::string& holder = own.is_wheel() ? source.wheel : source.conda;
  if (!holder.empty() && normalised_name(name_in(holder)) == requirement) return true;
  if (source.kind == DllSource::Kind::VisualCpp)
    return !own.is_wheel() && matches_any_glob("vc vc14-runtime vs20*-runtime", requirement);
  if (!own.is_wheel() && requirement == "lib" + library_stem(library)) return true;
  return !has_hashed_name(library) && brings_library(own.is_wheel(), requirement, library);
}

// conda's packages hold libraries of any name, and a wheel's other half may.
bool may_hold(const Package& own, const std::string& requirement, const std::string& library) {
  const DllSource::Kind kind = source_of_dll(library, "").kind;
  if (kind == DllSource::Kind::VisualCpp || kind == DllSource::Kind::DebugRuntime || is_gpu_driver(library))
    return false;
  if (!own.is_wheel())
    return !holds_no_other_library(requirement) &&
           !matches_any_glob("vc vc14-runtime vs20*-runtime ucrt python-abi", requirement);
  return !has_known_contents(requirement) && !has_hashed_name(library) &&
         (requirement.starts_with(normalised_name(own.name)) || is_named_after_library(requirement, library));
}

}  // namespace

bool trust_absent_python(TriedPlan& tried) {
  if (!tried.plan.absences.interpreter) return false;
  bool changed = false;
  for (const Request* request : tried.missing()) {
    if (comes_with_python(request->name))
      changed |=
          tried.plan.absences.libraries.emplace(request->name, fact::comes_with_interpreter(request->name))
              .second;
  }
  return changed;
}

bool trust_absent_dlls(const Subject& subject, TriedPlan& tried) {
  const auto* required = subject.knowledge.settings.judges_package ? subject.requirements() : nullptr;
  if (!required || required->absent.empty()) return false;
  const Package& own = *subject.family().package;
  bool changed = false;
  Strings doubted;
  Strings holders;
  for (const Request* request : tried.missing()) {
    const std::string& name = request->name;
    const auto is_it = [&](const Supplier& member) {
      return dll_key(base_name(member.path)) == dll_key(name);
    };
    if (std::ranges::any_of(subject.family().members, is_it)) continue;
    Strings suppliers = required->absent;
    std::erase_if(suppliers, [&](const std::string& package) { return !is_tied_to(own, package, name); });
    if (!suppliers.empty()) {
      changed |=
          tried.plan.absences.libraries.emplace(name, fact::comes_from_requirement(name, suppliers)).second;
      continue;
    }
    for (const std::string& package : required->absent) {
      if (!may_hold(own, package, name)) continue;
      add_once(doubted, name);
      add_once(holders, package);
    }
  }
  if (!changed && !doubted.empty()) refuse_for_absent_holders(own, doubted, holders);
  return changed;
}

// Native code opens such a DLL, after the libraries that it is itself made of.
bool use_dlls_of_package(const Subject& subject, TriedPlan& tried) {
  if (tried.process->faults.empty() || subject.is_extension() || subject.path.ends_with(".pyd") ||
      (!subject.family().package && subject.place().import_root.empty()))
    return false;
  const Suppliers& members = subject.family().members;
  const std::string folder = lowercase(directory_of(subject.path)) + '/';
  const bool is_piece = contains(folder, "/plugins/") || contains(folder, "/qml/") ||
                        std::ranges::any_of(members, [&](const Supplier& member) {
                          return needs(*member.binary, dll_key(base_name(subject.path)));
                        });
  Strings candidates;
  for (const Supplier& member : members) candidates.push_back(member.path);
  if (const RequiredPackages* required = is_piece ? subject.requirements() : nullptr) {
    for (const auto& library : required->graph.libraries_for(required->package))
      candidates.push_back(library.first);
  }
  std::vector<const Request*> requests = tried.missing();
  // The interpreter's copy of a runtime's part does not get in where the package's modules have their own.
  for (const Fault& fault : tried.process->faults) {
    if (is_piece && fault.kind == FaultKind::OlderRuntime && fault.object->first_request &&
        fault.object->first_request->taken.rule == Rule::ProgramFolder)
      requests.push_back(fault.object->first_request);
  }
  Strings names;
  for (const Request* request : requests) {
    const std::string key = dll_key(request->name);
    const auto copy = std::ranges::find_if(candidates, [&](const std::string& path) {
      const Binary* binary =
          dll_key(base_name(path)) == key ? subject.knowledge.system.open(path).or_empty() : nullptr;
      return binary && binary->fits_with(subject.binary);
    });
    const auto loads_it = [&](const Supplier& member) {
      return member.path.ends_with(".pyd") && needs(*member.binary, key);
    };
    if (copy != candidates.end() && (is_piece || std::ranges::any_of(members, loads_it)) &&
        tried.plan.scenario.substitutes.emplace(request->name, *copy).second)
      names.push_back(request->name);
  }
  if (!names.empty()) tried.plan.assumptions.push_back(fact::is_there_for_plugin(names));
  return !names.empty();
}

}  // namespace ldwhy
