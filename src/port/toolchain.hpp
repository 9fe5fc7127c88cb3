#pragma once

#include "port/flags.hpp"
#include "port/syntax/unit.hpp"

namespace ldwhy::port {

// Where the headers of the two machines are.
class Toolchain {
 public:
  // `sysroot` is empty for the cross packages of the system.
  Toolchain(const Machine& machine, std::string sysroot);

  // Throws UsageError, with the package to install, if the target lacks the headers of this language.
  void require(Language language) const;

  Strings target_flags(const Flags& flags) const;
  static Strings host_flags(const Flags& flags);

  // Those of GCC's own headers that clang lacks, such as omp.h. The others would clash with clang's.
  const Overlay& target_extras() const { return target_extras_; }
  const Overlay& host_extras() const { return host_extras_; }

  // Whether the file is the build machine's own, and stands in for one that the target lacks.
  static bool is_borrowed(std::string_view path);
  // Stand-ins for headers such as <s390x-linux-gnu/python3.11/pyconfig.h>, which `unit` asked for in vain.
  Overlay stand_ins(const Unit& unit) const;

 private:
  Strings machine_flags() const;

  const Machine& machine_;
  std::string sysroot_;
  Overlay target_extras_;
  Overlay host_extras_;
};

}  // namespace ldwhy::port
