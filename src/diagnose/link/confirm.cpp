#include "diagnose/link/judge_link.hpp"
#include "diagnose/link/link_causes.hpp"
#include "findings/facts/links.hpp"
#include "linker/real_link.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using enum RealLink::Outcome;

bool is_on_offer(const LinkTrace& trace, std::string_view symbol) {
  return std::ranges::any_of(trace.inputs, [&](const Input& input) {
    return input.file->kind == InputFile::Kind::Shared && !input.is_indirect && input.file->defines(symbol);
  });
}

// Without -z defs, the linker passes over the uses that the model could not see in LTO code.
void check_unseen_uses(const LinkInquiry& inquiry, const RealLink& real, Findings& found) {
  Findings notes;
  References open;
  for (const std::string& symbol : real.undefined) {
    const SymbolState* seen = inquiry.trace.find(symbol);
    if (!(seen && seen->used_by_object) && !is_on_offer(inquiry.trace, symbol) &&
        !has(inquiry.trace.line().ignored, symbol))
      open.push_back({symbol});
  }
  left_to_host(inquiry, open, notes);
  left_to_absent_host(inquiry, open, notes);
  if (open.empty()) return;
  Finding& finding = found.emplace_back(inquiry.finding(
      Cause::Unexplained, fact::lto_leaves_undefined(inquiry.output_path(), mention(open)), "LTO"));
  for (const OpenReference& reference : open) finding.symbols.push_back({std::string(reference.symbol)});
  finding.add(remedy::link_without_lto_to_see());
}

// Without -z defs, a link that succeeds refutes no fault whose symbols it leaves undefined.
void drop_refuted(const LinkInquiry& inquiry, const RealLink& real, bool is_strict, Findings& faults) {
  Facts refuted;
  std::erase_if(faults, [&](const Finding& fault) {
    const auto is_open = [&](const SymbolName& symbol) { return has(real.undefined, symbol.name); };
    if (!is_error(fault) || (!is_strict && std::ranges::any_of(fault.symbols, is_open))) return false;
    refuted.push_back(fact::by_inputs_alone(fault.message));
    return true;
  });
  if (refuted.empty()) return;
  Finding note = inquiry.finding(Cause::Assumption, fact::linker_accepts(inquiry.trace.linker().name),
                                 "refuted", Severity::Note);
  note.evidence = std::move(refuted);
  faults.push_back(std::move(note));
}

}  // namespace

Strings confirm(const LinkInquiry& inquiry, Correction& correction) {
  const LinkTrace& trace = inquiry.trace;
  Findings& faults = correction.faults;
  // A linker reads a script that names itself for ever.
  const auto is_script = [](const RefusedInput& refused) { return refused.input->file->script.has_value(); };
  if (std::ranges::any_of(trace.refused_inputs, is_script) && has_error(faults)) return {};
  const bool is_opaque = has_code(trace, ObjectFile::Code::UnreadableLto);
  const bool leaves_open =
      trace.line().is_shared() && (is_opaque || std::ranges::any_of(faults, [](const Finding& note) {
                                     return note.message.is(fact::leaves_open);
                                   }));
  const auto link = [&](const LinkCommand& command) {
    return link_in_scratch(inquiry.files, inquiry.environment.toolchain, command, trace.call,
                           !leaves_open && trace.line().kind != OutputKind::Relocatable);
  };
  const bool expects_failure = has_error(faults);
  const RealLink real = link(trace.command);
  if (real.outcome == Unknown) {
    if (expects_failure) return {};
    throw UsageError(format("cannot tell whether {} links: no fault is seen, but {} cannot be asked: {}",
                            base_name(inquiry.output_path()), trace.linker().name, real.said));
  }
  std::erase_if(faults, [](const Finding& fault) { return fault.is_for_want_of_linker; });
  if (real.outcome == Linked) {
    drop_refuted(inquiry, real, !leaves_open, faults);
    if (expects_failure && !has_error(faults)) correction.command.reset();
    if (leaves_open && (is_opaque || has_code(trace, ObjectFile::Code::Lto)))
      check_unseen_uses(inquiry, real, faults);
  } else if (auto misread = misread_text_file(inquiry, real.said)) {
    faults.push_back(std::move(*misread));
    // It is typed with the words of such a response file, as they were meant.
    if (!correction.command) correction.command = trace.command;
  } else if (!expects_failure) {
    faults.push_back(linker_refusal(inquiry, real.said));
    correction.command.reset();
  }
  if (!correction.command || !correction.is_complete) return real.needed;
  LinkCommand corrected(inquiry.files, correction.command->as_typed(), trace.command.directory);
  corrected.examined = trace.command.examined;
  const RealLink cured = link(corrected);
  correction.is_complete = cured.outcome == Linked;
  if (cured.outcome == Refused && expects_failure && !misread_text_file(inquiry, cured.said)) {
    faults.push_back(linker_refusal(inquiry, cured.said));
    faults.back().add(fact::is_what_is_left());
  }
  return real.needed;
}

}  // namespace ldwhy::linking
