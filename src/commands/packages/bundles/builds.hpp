#pragma once

#include "commands/packages/open_package.hpp"
#include "diagnose/checker.hpp"

// Which of the builds that a bundle carries for several systems is the target's.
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

// The package's members, without those of a zip or an AppImage that are set apart for another system.
Strings members_to_judge(const OpenPackage& package, const Checker& checker, Facts& notes);

// For a file that is opened only on request: makes warnings of its errors, if it only lacks libraries.
void excuse_outside_libraries(Target& target);

}  // namespace ldwhy
