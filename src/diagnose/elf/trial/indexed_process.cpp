#include "diagnose/elf/trial/indexed_process.hpp"

#include "loader/simulate.hpp"
#include "support/paths.hpp"

namespace ldwhy {

IndexedProcess::IndexedProcess(const TargetSystem& system, Scenario scenario, bool with_bindings) {
  scenario.records_bindings = with_bindings;
  process_ = simulate(system, scenario);
  for (const LoadedObject& object : process_->objects) {
    files_.push_back(object.path.empty() ? "" : system.files.canonical(object.path));
    objects_.emplace(files_.back(), &object);
  }
  for (const Request& request : process_->requests) requests_[key_of(request)].push_back(&request);
}

std::string IndexedProcess::shown(const LoadedObject& object) const { return path_of(*process_, object); }

const LoadedObject* IndexedProcess::twin_of(const LoadedObject& object, const IndexedProcess& other) const {
  const auto found = objects_.find(other.file_of(object));
  return found == objects_.end() ? nullptr : found->second;
}

std::vector<const Request*> IndexedProcess::twins_of(const Request& request,
                                                     const IndexedProcess& other) const {
  const auto found = requests_.find(other.key_of(request));
  return found == requests_.end() ? std::vector<const Request*>() : found->second;
}

IndexedProcess::FaultKey IndexedProcess::key_of(const Fault& fault) const {
  const std::string_view name = fault.request ? base_name(fault.request->name) : "";
  const std::string_view version = fault.symbol_index ? "" : fault.asked_version;
  const FaultKind kind =
      fault.kind == FaultKind::SymbolNotInNamedLibrary ? FaultKind::MissingSymbol : fault.kind;
  return {file_of(*fault.object), kind, fault.symbol_index, name, version};
}

// An edit may turn a name into a path, or a path into a name.
IndexedProcess::RequestKey IndexedProcess::key_of(const Request& request) const {
  return {file_of(*request.requester), base_name(request.name)};
}

}  // namespace ldwhy
