#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy::linking {
namespace {

using Faults = std::vector<const FixedAddress*>;

// Distributions put a position-independent archive, or the shared library, beside the plain one.
void offer_twin(const LinkInquiry& inquiry, const Input& archive, Diagnosis& diagnosis) {
  for (const char* ending : {"_pic.a", "-pic.a", ".so"}) {
    const std::string twin =
        join_path(directory_of(archive.path), format("lib{}{}", link_name(archive.path), ending));
    if (!inquiry.cache.open(twin) || inquiry.files.is_same_file(twin, inquiry.output_path())) continue;
    const auto words = words_for(inquiry, twin, {0, {.static_only = archive.named.mode.static_only}});
    diagnosis.finding.fixes.push_back({format("link {} instead: write {} in place of {}", base_name(twin),
                                              shell_command(words), inquiry.spelling(archive))});
    // An archive that is taken whole is meant to be inside, which its shared twin would not be.
    const bool changes_meaning = archive.named.mode.whole_archive && twin.ends_with(".so");
    const auto old = words_of(inquiry, archive.named);
    if (old && !changes_meaning) diagnosis.changes = {{old->position, old->length, words}};
    return;
  }
}

void offer_fixed_program(const LinkInquiry& inquiry, Diagnosis& diagnosis) {
  const std::vector<LinkCommand::Word>& words = inquiry.trace.command.words;
  diagnosis.finding.fixes.push_back(
      {"link the program with -no-pie, which gives up address randomisation of its code"});
  const auto pie = std::ranges::find(words, "-pie", &LinkCommand::Word::text);
  if (inquiry.is_fully_static()) return;
  diagnosis.changes = {{static_cast<size_t>(pie - words.begin()), pie == words.end() ? 0U : 1U, {"-no-pie"}}};
}

Diagnosis diagnose(const LinkInquiry& inquiry, const Faults& faults) {
  const FixedAddress& first = **std::ranges::max_element(faults, {}, &FixedAddress::is_refused);
  const bool is_shared = inquiry.trace.line().is_shared();
  const Input* archive = first.unit->member ? first.unit->input : nullptr;
  std::vector<std::string> names;
  for (const FixedAddress* fault : faults) {
    names.emplace_back(base_name(archive ? fault->unit->member->name : fault->unit->input->path));
  }
  const std::string subject = archive ? file_name_of(first.unit) : list_of(names);
  Diagnosis diagnosis{inquiry.finding(
      Cause::NotPic,
      format("{} {} not position-independent, as the code of a {} must be", subject,
             archive || names.size() == 1 ? "is" : "are", is_shared ? "shared library" : "PIE program"),
      archive ? archive->path : "")};
  Finding& finding = diagnosis.finding;
  finding.evidence.push_back(format("{} has the relocation {} against {}.", name_of(first.unit),
                                    first.relocation, readable(first.symbol)));
  if (archive) {
    finding.evidence.push_back(format("Of the members that are linked from {}, this holds for {}.",
                                      inquiry.describe(archive->path), list_of(names)));
  }
  if (archive) diagnosis.user = archive->path;
  const char* option = is_shared ? "-fPIC" : "-fPIE or -fPIC";
  finding.fixes.push_back({format(
      "recompile {} with {} (CMake: POSITION_INDEPENDENT_CODE; configure: --with-pic)", subject, option)});
  if (!first.is_refused) {
    finding.severity = Severity::Warning;
    finding.evidence.push_back(
        format("{} links it with text relocations, which lld, musl and SELinux refuse.",
               inquiry.trace.linker().name));
  } else if (!is_shared) {
    offer_fixed_program(inquiry, diagnosis);
  } else if (archive) {
    offer_twin(inquiry, *archive, diagnosis);
  }
  return diagnosis;
}

}  // namespace

void not_pic(const LinkInquiry& inquiry, Diagnoses& found) {
  // All object files make one finding, and so does each archive.
  std::map<std::string, Faults> by_archive;
  for (const FixedAddress& fault : inquiry.trace.fixed_addresses) {
    const bool is_wanted = !fault.is_refused && inquiry.trace.line().allows_text_relocations;
    if (!is_wanted) by_archive[fault.unit->member ? fault.unit->input->path : ""].push_back(&fault);
  }
  for (const auto& [archive, faults] : by_archive) found.push_back(diagnose(inquiry, faults));
}

}  // namespace ldwhy::linking
