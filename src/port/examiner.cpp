#include "port/examiner.hpp"

#include "files/disk_tree.hpp"
#include "port/assembler.hpp"
#include "port/checks/inspection.hpp"
#include "port/compile_errors.hpp"
#include "port/x86_only.hpp"
#include "report/summary.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy::port {
namespace {

// A correction can bring another header into play.
constexpr int kMostParses = 4;

bool is_same_fact(const MachineFact& one, const MachineFact& other) {
  return one.name == other.name && one.path == other.path;
}

std::string first_error_of(const Unit& unit) {
  const auto is_error = [&](const Diagnostic& diagnostic) {
    return diagnostic.is_error && stops_build(diagnostic, unit);
  };
  const auto error = std::ranges::find_if(unit.diagnostics(), is_error);
  if (error == unit.diagnostics().end()) return "";
  return format("clang cannot parse it for this machine either: {}: {}", place_of(error->place.location()),
                error->message);
}

}  // namespace

std::unique_ptr<Unit> Examiner::parse_for_target(const Compilation& compilation, const Flags& flags,
                                                 std::vector<MachineFact>& facts) {
  Strings words = toolchain_.target_flags(flags);
  for (int parses = 1;; ++parses) {
    auto unit = std::make_unique<Unit>(compilation.path, words, overlay_);
    const Overlay stand_ins = toolchain_.stand_ins(*unit);
    std::vector<MachineFact> found = find_machine_facts(*unit, machine_, flags.common);
    const DiskTree disk;
    for (MachineFact& fact : found) fact.path = fact.path.empty() ? "" : disk.canonical(fact.path);
    overlay_.insert(stand_ins.begin(), stand_ins.end());
    for (const MachineFact& fact : found) {
      std::vector<MachineFact>& known = fact.path.empty() ? facts : header_facts_;
      if (std::ranges::any_of(known, [&](const MachineFact& other) { return is_same_fact(fact, other); }))
        continue;
      known.push_back(fact);
      if (fact.path.empty()) {
        append(words, corrected_flags(fact));
      } else {
        std::string& content =
            overlay_.try_emplace(fact.path, disk.read(fact.path).or_empty().bytes).first->second;
        content = corrected_header(content, fact);
      }
    }
    if ((!found.empty() || !stand_ins.empty()) && parses < kMostParses) continue;
    for (const MachineFact& fact : header_facts_) {
      if (is_used_in(fact, *unit)) facts.push_back(fact);
    }
    return unit;
  }
}

void Examiner::add_notes(const Unit& unit, Examination& examination) const {
  for (const Inclusion& header : unit.inclusions()) {
    if (!Toolchain::is_borrowed(header.path) || is_only_for_x86(header.path)) continue;
    examination.findings.push_back({.severity = Severity::Note,
                                    .cause = Cause::Assumption,
                                    .message = fact::headers_stand_in(machine_.name),
                                    .locations = {{header.path}},
                                    .root = "borrowed headers"});
    return;
  }
}

Examination Examiner::examine(const Compilation& compilation, const Flags& flags) {
  Examination examination;
  if (!flags.x86.empty())
    examination.findings.push_back(describe_x86_flags(flags.x86, compilation, machine_));
  if (!flags.native.empty())
    examination.findings.push_back(describe_native_flags(flags.native, compilation, machine_));
  std::vector<MachineFact> facts;
  const std::unique_ptr<Unit> target = parse_for_target(compilation, flags, facts);
  for (const MachineFact& fact : facts) {
    // The target's own package of that library brings the right one.
    if (!Toolchain::is_borrowed(fact.path)) examination.findings.push_back(describe(fact, machine_));
  }
  add_notes(*target, examination);

  const Program program(*target);
  Inspected inspected = inspect(program, machine_);
  const std::vector<Suspicion>& suspicions = inspected.suspicions;
  examination.testimony = std::move(inspected.testimony);
  const auto needs_host = [](const Suspicion& suspicion) { return suspicion.needs != OnHost::Anything; };
  const auto is_error = [&](const Diagnostic& diagnostic) { return stops_build(diagnostic, *target); };
  const bool compares = std::ranges::any_of(suspicions, needs_host);
  std::vector<Suspicion> on_host;
  // Most files give no reason for a second parse.
  if (compares || std::ranges::any_of(target->diagnostics(), is_error) ||
      !x86_inclusions(*target, machine_).empty()) {
    const Unit host(compilation.path, Toolchain::host_flags(flags), toolchain_.host_extras());
    examination.problem = first_error_of(host);
    append(examination.findings, target_only_errors(program, host, machine_));
    if (compares) on_host = inspect(Program(host), machine_).suspicions;
  }
  if (!program.is_whole() && examination.problem.empty())
    examination.problem = "examined only in part, since its code nests too deeply";
  for (Claim& claim : confirmed(suspicions, on_host)) {
    if (claim.finding.severity == Severity::Error)
      examination.findings.push_back(std::move(claim.finding));
    else
      examination.claims.push_back(std::move(claim));
  }
  // Inline assembly that the build machine compiles too is an error already. What is left is the target's.
  const auto is_assembly = [](const Suspicion& suspicion) {
    return suspicion.claim.finding.cause == Cause::X86Only && suspicion.needs == OnHost::Present;
  };
  if (examination.problem.empty() && std::ranges::any_of(suspicions, is_assembly) &&
      !has_error(examination.findings)) {
    const Examination assembled = assemble(compilation, flags, toolchain_, machine_);
    append(examination.findings, assembled.findings);
    examination.problem = assembled.problem;
  }
  return examination;
}

}  // namespace ldwhy::port
