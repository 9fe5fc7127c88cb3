#pragma once

#include "diagnose/checker.hpp"
#include "diagnose/scan_candidates.hpp"

// Which of several builds of one library is the target's.
namespace ldwhy {

// The system that a file was built for.
struct BuildTarget {
  std::string system;  // "Linux".
  std::string machine{};
  std::optional<Libc> libc{};

  bool is_linux() const { return system == "Linux"; }
  std::string name() const;  // "Linux aarch64 with musl", "Windows".
};

// `name` is its path within the bundle, which tells what its bytes do not.
BuildTarget build_target_of(const Binary& binary, std::string_view name);

// The process that would take a build: that of --host, or else any of the system's own.
class WantedBuild {
 public:
  explicit WantedBuild(const Checker& checker);

  BuildTarget target;

  // glibc's builds are tried under musl too, and never the reverse.
  bool may_take(const Binary& binary, const BuildTarget& built_for) const;

 private:
  const Binary* like_ = nullptr;
};

// A Node package may carry builds for many systems, and loads the one that suits. The others are marked.
void sort_out_prebuilt_addons(const Checker& checker, std::vector<Candidate>& candidates);

}  // namespace ldwhy
