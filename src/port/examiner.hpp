#pragma once

#include "port/examination.hpp"
#include "port/machine_facts.hpp"
#include "port/toolchain.hpp"

namespace ldwhy::port {

// Compares files between the build machine and one target.
class Examiner {
 public:
  Examiner(const Machine& machine, const Toolchain& toolchain)
      : machine_(machine), toolchain_(toolchain), overlay_(toolchain.target_extras()) {}

  Examination examine(const Compilation& compilation, const Flags& flags);

 private:
  std::unique_ptr<Unit> parse_for_target(const Compilation& compilation, const Flags& flags,
                                         std::vector<MachineFact>& facts);
  void add_notes(const Unit& unit, Examination& examination) const;

  const Machine& machine_;
  const Toolchain& toolchain_;
  // What one file shows of a header spares the others a parse.
  Overlay overlay_;
  std::vector<MachineFact> header_facts_;
};

}  // namespace ldwhy::port
