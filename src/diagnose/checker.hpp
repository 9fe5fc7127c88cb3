#pragma once

#include "diagnose/load/diagnose.hpp"

namespace ldwhy {

// Paths are those of the system's file tree.
struct CheckSettings {
  std::string host;
  std::vector<Opening> earlier_openings;
  bool audit = false;
  std::string python{};  // An interpreter, or its environment.
  // The files come from a package that is not installed, so what it requires may be absent.
  bool judges_package = false;
  Strings dll_directories{};
  std::vector<Strings> system_package_files{};  // Sorted, of each .deb or the like that is being examined.
};

class HostKnowledge;

// Judges files on one system. Safe to share between threads.
class Checker {
 public:
  // Throws UsageError if the host, the interpreter or an earlier opening cannot be used.
  Checker(const Inventory& inventory, CheckSettings settings);
  ~Checker();

  const CheckSettings& settings() const { return settings_; }
  const Inventory& inventory() const { return inventory_; }
  const TargetSystem& system() const { return inventory_.system; }
  const HostKnowledge& knowledge() const { return *knowledge_; }
  // These throw UsageError if the file is absent, unreadable or not a regular file.
  Plan plan_for(const std::string& path, Depth depth) const;
  // With `spares_advice`, a library of a package is explained only briefly. See Target::lacks_advice.
  Target judge(const std::string& path, Depth depth, bool spares_advice = false) const;
  // For a process that the caller has planned. The target's path is left for the caller to set.
  Target judge(const Plan& plan, Depth depth) const;

 private:
  std::unique_ptr<Process> choose_process(const std::string& path, Depth depth, Plan& plan) const;
  Target judge(const Plan& plan, const Process& process, Depth depth, bool spares_advice) const;

  const Inventory& inventory_;
  CheckSettings settings_;
  std::unique_ptr<HostKnowledge> knowledge_;
};

}  // namespace ldwhy
