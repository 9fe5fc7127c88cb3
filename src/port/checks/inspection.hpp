#pragma once

#include "port/facts.hpp"
#include "port/flow/origins.hpp"
#include "port/flow/outgoing.hpp"
#include "port/machine.hpp"

// What compiles for the target and is wrong there.
namespace ldwhy::port {

// What the same file must show, when it is parsed for the build machine, for a suspicion to stand.
enum class OnHost : uint8_t { Anything, Absent, Present, OtherShape };

struct Suspicion {
  Finding finding;
  OnHost needs = OnHost::Anything;
  std::string site{};  // The same for both machines.
  Fact shape{};        // For OnHost::OtherShape, a layout.
};

struct Warning {
  Cause cause;
  Fact message;
  Remedies remedies;
  Facts evidence{};
  Nodes related{};  // Further lines to list. Nulls are skipped.
  OnHost needs = OnHost::Anything;
  Fact shape{};
  Severity severity = Severity::Warning;
};

// One unit under the checks, and what they have found.
class Inspection {
 public:
  Inspection(const Program& program_to_check, const Machine& target);

  // Drops the warning if the code cannot run, or a comment silences it.
  void warn(const Node& site, Warning warning);
  // The same, unless the code has asked for the byte order.
  void warn_of_order(const Node& site, Warning warning);
  // That `type` is stored at `site` as it lies in memory, which matters if the two machines lay it out
  // differently.
  void compare_layout(const Node& site, CXType type, Passage passage, const Nodes& related = {});

  const Program& program;
  const Machine& machine;
  OrderTests tests;
  Buffers buffers;
  Incoming incoming;
  Outgoing outgoing;
  std::vector<Suspicion> suspicions;
};

// Whether the line, or a comment line just above it, says `ldwhy: ignore`.
bool is_silenced(const Unit& unit, const Place& place, Cause cause);
// How to give a value of `type` a fixed order.
Remedy conversion_remedy(CXType type, Direction direction);

void check_transfers(Inspection& inspection);
void check_buffer_words(Inspection& inspection);
void check_punning(Inspection& inspection);
void check_unions(Inspection& inspection);
void check_formats(Inspection& inspection);
void check_char_sign(Inspection& inspection);
void check_long_width(Inspection& inspection);
void check_assembly(Inspection& inspection);
void check_compiler_warnings(Inspection& inspection);

// Runs the checks that matter for `machine`.
std::vector<Suspicion> inspect(const Program& program, const Machine& machine);
// The suspicions that stand, given those of the build machine.
Findings confirmed(const std::vector<Suspicion>& on_target, const std::vector<Suspicion>& on_host);

}  // namespace ldwhy::port
