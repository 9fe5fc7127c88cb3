#pragma once

#include "files/memory_tree.hpp"
#include "findings/finding.hpp"
#include "loader/elf/elf_system.hpp"
#include "loader/scenario.hpp"

namespace ldwhy {

// All that an edit may change in a file.
struct Linkage {
  Strings needed;
  std::string run_path;
  bool is_inherited = false;  // DT_RPATH, not DT_RUNPATH.
  bool executable_stack = false;

  bool operator==(const Linkage&) const = default;
};

Linkage linkage_of(const Image& image);
Linkage edited(Linkage linkage, const std::vector<Edit>& edits);

// "add the dependency libudev.so.1".
Fact describe(const Edit& edit);

// What following a piece of advice does to the machine, and to the way the process is started.
struct Alteration {
  std::vector<Edit> edits{};
  std::map<std::string, FileContent> contents{};  // Files that have been edited already, by real path.
  std::map<std::string, std::string> symlinks{};  // Each path, with its target.
  std::map<std::string, std::string> variables{};
  std::map<std::string, std::string, std::less<>> substitutes{};  // Names that other means will supply.
  // The opening of the first stage moves ahead of that of the second.
  std::optional<std::pair<size_t, size_t>> reordering{};

  Alteration followed_by(const Alteration& later) const;
  Scenario applied_to(Scenario scenario) const;
};

// A machine as it would be after a change. Nothing on it is touched.
class AlteredSystem {
 public:
  // `for_another_user` has setuid, setgid and capabilities take effect, whoever asks.
  AlteredSystem(const TargetSystem& base, const Alteration& change, bool for_another_user = false);

  const TargetSystem& system() const { return own_ ? *own_ : base_; }

 private:
  void replace_file(const std::string& path, FileContent content);
  void relink(const std::string& path, const std::vector<Edit>& edits);

  const TargetSystem& base_;
  MemoryTree files_;
  std::deque<std::string> names_;
  std::unique_ptr<TargetSystem> own_;
};

}  // namespace ldwhy
