#pragma once

#include "diagnose/hosts/knowledge.hpp"

namespace ldwhy {

// Chooses the process that a file is meant for, when the user names none.
class HostInference {
 public:
  HostInference(const Inventory& inventory, const CheckSettings& settings)
      : knowledge_(inventory, settings) {}

  // `plan` starts the file at `path` or opens it last. Completes the plan, and returns its process.
  std::unique_ptr<Process> settle(const std::string& path, Depth depth, Plan& plan) const;

 private:
  HostKnowledge knowledge_;
};

}  // namespace ldwhy
