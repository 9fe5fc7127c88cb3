#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "findings/facts/links.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using Faults = std::vector<const FixedAddress*>;

// Distributions put a position-independent archive, or the shared library, beside the plain one.
void offer_twin(const LinkInquiry& inquiry, const Input& archive, Finding& finding) {
  for (const char* ending : {"_pic.a", "-pic.a", ".so"}) {
    const std::string twin =
        join_path(directory_of(archive.path), format("lib{}{}", link_name(archive.path), ending));
    if (!inquiry.cache.open(twin) || inquiry.files.is_same_file(twin, inquiry.output_path())) continue;
    offer_instead(inquiry, finding, archive.named, twin);
    // An archive that is taken whole is meant to be inside, which its shared twin would not be.
    if (archive.named.mode.whole_archive && twin.ends_with(".so")) finding.changes.clear();
    return;
  }
}

void offer_fixed_program(const LinkInquiry& inquiry, Finding& finding) {
  const std::vector<LinkCommand::Word>& words = inquiry.trace.command.words;
  finding.add(remedy::link_without_pie());
  const auto pie = std::ranges::find(words, "-pie", &LinkCommand::Word::text);
  if (inquiry.is_fully_static()) return;
  finding.changes = {{static_cast<size_t>(pie - words.begin()), pie == words.end() ? 0U : 1U, {"-no-pie"}}};
}

Finding diagnose(const LinkInquiry& inquiry, const Faults& faults) {
  const FixedAddress& first = **std::ranges::max_element(faults, {}, &FixedAddress::is_refused);
  const bool is_shared = inquiry.trace.line().is_shared();
  const Input* archive = first.unit->member ? first.unit->input : nullptr;
  Strings names;
  for (const FixedAddress* fault : faults) {
    names.emplace_back(base_name(archive ? fault->unit->member->name : fault->unit->input->path));
  }
  const Strings subject = archive ? Strings{std::string(base_name(archive->path))} : names;
  Finding finding =
      inquiry.finding(Cause::NotPic, fact::is_not_pic(subject, is_shared ? 1 : 2),
                      archive ? archive->path : "", first.is_refused ? Severity::Error : Severity::Warning);
  finding.add(fact::has_relocation(name_of(first.unit), first.relocation, first.symbol));
  if (archive) finding.add(fact::members_are_not_pic(inquiry.describe(archive->path), names));
  finding.add(remedy::recompile_as_pic(subject, is_shared));
  if (!first.is_refused) {
    finding.add(fact::has_text_relocations(inquiry.trace.linker().name));
  } else if (!is_shared) {
    offer_fixed_program(inquiry, finding);
  } else if (archive) {
    offer_twin(inquiry, *archive, finding);
  }
  if (archive) finding.holder = archive->path;
  return finding;
}

}  // namespace

void not_pic(const LinkInquiry& inquiry, Findings& found) {
  // All object files make one finding, and so does each archive.
  std::map<std::string, Faults> by_archive;
  for (const FixedAddress& fault : inquiry.trace.fixed_addresses) {
    const bool is_wanted = !fault.is_refused && inquiry.trace.line().allows_text_relocations;
    if (!is_wanted) by_archive[fault.unit->member ? fault.unit->input->path : ""].push_back(&fault);
  }
  for (const auto& [archive, faults] : by_archive) found.push_back(diagnose(inquiry, faults));
}

}  // namespace ldwhy::linking
