#pragma once

#include <map>

#include "loader/elf/elf_process.hpp"
#include "loader/scenario.hpp"

namespace ldwhy {

// A process, indexed by what stays the same from one machine to its changed twin: real paths.
class IndexedProcess {
 public:
  IndexedProcess(const TargetSystem& system, Scenario scenario, bool with_bindings);

  const Process& process() const { return *process_; }
  const std::string& file_of(const LoadedObject& object) const { return files_[object.position]; }
  std::string shown(const LoadedObject& object) const;

  // These take a part of the other process.
  const LoadedObject* twin_of(const LoadedObject& object, const IndexedProcess& other) const;
  std::vector<const Request*> twins_of(const Request& request, const IndexedProcess& other) const;

  using FaultKey = std::tuple<std::string_view, FaultKind, uint32_t, std::string_view, std::string_view>;
  FaultKey key_of(const Fault& fault) const;

 private:
  using RequestKey = std::pair<std::string_view, std::string_view>;
  RequestKey key_of(const Request& request) const;

  std::unique_ptr<Process> process_;
  std::vector<std::string> files_;  // By position.
  std::map<std::string, const LoadedObject*> objects_;
  std::map<RequestKey, std::vector<const Request*>> requests_;
};

}  // namespace ldwhy
