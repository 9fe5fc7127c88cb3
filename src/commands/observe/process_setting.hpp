#pragma once

#include "commands/observe/recorded_process.hpp"
#include "diagnose/checker.hpp"

namespace ldwhy {

// The model of the machine as one recorded process saw it. A script may have changed the variables or the
// working folder before starting it.
class ProcessSetting {
 public:
  ProcessSetting(const RecordedProcess& process, const Checker& own);

  const Checker& checker() const { return *checker_; }
  const std::vector<std::string>& assumptions() const { return assumptions_; }

 private:
  const Checker* checker_;
  std::vector<std::string> assumptions_;
  std::unique_ptr<FileTree> files_;
  std::unique_ptr<TargetSystem> system_;
  std::unique_ptr<Inventory> inventory_;
  std::unique_ptr<Checker> other_checker_;
};

}  // namespace ldwhy
