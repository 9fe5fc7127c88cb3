#pragma once

#include "port/examination.hpp"
#include "port/facts.hpp"
#include "port/flow/conversions.hpp"
#include "port/flow/origins.hpp"
#include "port/flow/outgoing.hpp"
#include "port/flow/slots.hpp"
#include "port/machine.hpp"

// What compiles for the target and is wrong there.
namespace ldwhy::port {

// What the same file must show, when it is parsed for the build machine, for a suspicion to stand.
enum class OnHost : uint8_t { Anything, Absent, Present, OtherShape };

struct Suspicion {
  Claim claim;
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
  // The declaration of what is at fault. All warnings of one subject are one finding.
  std::optional<Place> subject{};
  bool changes_subject = false;  // That is the line to change.
  std::vector<Proviso> provisos{};
  bool is_suspected = false;  // Nothing shows that it matters, so that only --audit reports it.
};

// One unit under the checks, and what they have found.
class Inspection {
 public:
  Inspection(const Program& program_to_check, const Machine& target);

  // Drops the warning if the code cannot run, or a comment silences it.
  void warn(const Node& site, Warning warning);
  // For a line of the preprocessor.
  void warn_at(const Place& place, Warning warning);
  // As `warn`, unless the code has asked for the byte order.
  void warn_of_order(const Node& site, Warning warning);
  // That `type` is stored at `site` as it lies in memory, which matters if the two machines lay it out
  // differently.
  void compare_layout(const Node& site, CXType type, Passage passage, const Nodes& related = {});
  // As it is written, which for a constant is its name.
  std::string_view first_word_of(const Node& node) const;

  const Program& program;
  const Machine& machine;
  OrderTests tests;
  Buffers buffers;
  Incoming incoming;
  Conversions conversions;
  Outgoing outgoing;
  std::vector<Suspicion> suspicions;
  Testimony testimony;

 private:
  // `lines` start with the one to change.
  void record(const Place& site, const std::vector<Place>& lines, Warning warning);
};

// Whether the line, or a comment line just above it, says `ldwhy: ignore`.
bool is_silenced(const Unit& unit, const Place& place, Cause cause);
// `counts[byte]++`: a histogram takes the bytes of a word in any order.
bool is_only_counted(const Node* byte);
// A type and its size; for an array, those of its elements.
Fact sized(CXType type);
// Makes `warning` one of `field`, which is the first of the struct `type` that has no conversion in this
// unit. Without a field it stands only if no other file converts any.
void blame_fields(Warning& warning, CXType type, const Entity* field);
// How to give a value of `type` a fixed order.
Remedy conversion_remedy(CXType type, Direction direction);

void check_transfers(Inspection& inspection);
void check_buffer_words(Inspection& inspection);
void check_conversions(Inspection& inspection);
void check_second_conversion(Inspection& inspection, const Conversion& conversion);
void check_conversion_widths(Inspection& inspection);
void check_fixed_swaps(Inspection& inspection);
void check_stored_fields(Inspection& inspection, const Slots& slots);
void check_unset_fields(Inspection& inspection, const Slots& slots);
void check_lent_numbers(Inspection& inspection);
void check_order_macros(Inspection& inspection);
void check_byte_picks(Inspection& inspection);
void check_punning(Inspection& inspection);
void check_unions(Inspection& inspection);
void check_formats(Inspection& inspection);
void check_char_sign(Inspection& inspection);
// For one widened char. False if it is no byte of a word or a hash.
bool check_char_as_byte(Inspection& inspection, const Node& character);
void check_long_width(Inspection& inspection);
void check_widenings(Inspection& inspection);
void check_input_sizes(Inspection& inspection);
void check_assembly(Inspection& inspection);
void check_fatal_warnings(Inspection& inspection);
void check_compiler_warnings(Inspection& inspection);

struct Inspected {
  std::vector<Suspicion> suspicions{};
  Testimony testimony{};
};

// Runs the checks that matter for `machine`.
Inspected inspect(const Program& program, const Machine& machine);
// The suspicions that stand, given those of the build machine.
std::vector<Claim> confirmed(const std::vector<Suspicion>& on_target, const std::vector<Suspicion>& on_host);

}  // namespace ldwhy::port
