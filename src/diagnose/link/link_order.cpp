#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "findings/facts/links.hpp"
#include "findings/facts/symbols.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

using Kind = InputFile::Kind;

bool answers(const Input& input, const OpenReference& reference) {
  if (input.is_indirect || !input.file->defines(reference.symbol)) return false;
  return input.file->kind == Kind::Archive || (input.file->kind == Kind::Shared && !reference.is_hidden);
}

bool gave_anything(const LinkInquiry& inquiry, const Input& provider) {
  return std::ranges::any_of(inquiry.trace.units, [&](const Unit& unit) {
    return unit.input->named.origin == provider.named.origin && !unit.input->is_indirect;
  });
}

// Whether a user is in the link for the sake of the very archive that it needs.
bool is_cycle(const Input& provider, const References& references) {
  for (const OpenReference& reference : references) {
    for (const Unit* unit = reference.user; unit && unit->member; unit = unit->pulled_by) {
      if (unit->input->file == provider.file) return true;
    }
  }
  return false;
}

// Empty if a group is there already: not every linker nests them.
std::vector<CommandChange> grouped(const LinkInquiry& inquiry, const Input& provider, const Place& end) {
  const LinkTrace& trace = inquiry.trace;
  const auto start = words_of(inquiry, inquiry.named_input(provider).named);
  if (!start || start->position >= end.position) return {};
  for (const auto& [word, mode] : trace.line().mode_after) {
    if (word >= start->position && word < end.position && mode.group != 0) return {};
  }
  return {{start->position, 0, trace.call.pass({"--start-group"})},
          {end.position, 0, trace.call.pass({"--end-group"})}};
}

void add_cure(const LinkInquiry& inquiry, const Input& provider, const References& references,
              const File& user, Finding& finding) {
  const Input& named = inquiry.named_input(provider);
  const std::string name = inquiry.spelling(provider);
  const Place place = place_after(inquiry, references);

  // Where any member may be wanted, an archive that gave nothing this time may not move either.
  if (is_cycle(provider, references) ||
      (!inquiry.settings.embedded.empty() && provider.file->kind == Kind::Archive)) {
    finding.changes = grouped(inquiry, provider, place);
    if (!finding.changes.empty()) return finding.add(remedy::group(name, user));
  }
  const bool is_path = named.named.kind == NamedInput::Kind::Path && !place.mode.whole_archive &&
                       (provider.file->kind == Kind::Archive || !place.mode.static_only);
  finding.changes = {
      {place.position, 0, is_path ? std::vector{named.named.name} : words_for(inquiry, named.path, place)}};
  const auto old_words = gave_anything(inquiry, provider) ? std::nullopt : words_of(inquiry, named.named);
  if (old_words) finding.changes.push_back(*old_words);
  finding.add(remedy::move_after(name, user, old_words.has_value()));
}

Finding explain(const LinkInquiry& inquiry, const Input& provider, const References& references) {
  const File user = file_of(references.back().user);
  const bool need_each_other = is_cycle(provider, references);
  Finding finding = inquiry.finding(Cause::LinkOrder,
                                    need_each_other ? fact::need_each_other(provider.path, user)
                                                    : fact::comes_before(inquiry.spelling(provider), user),
                                    provider.path);
  finding.add(fact::defines(inquiry.describe(provider.path), mention(references), false, false));
  add_users(references, finding);
  finding.add(fact::is_read_once(inquiry.trace.linker().name, provider.file->kind == Kind::Archive));
  add_cure(inquiry, provider, references, user, finding);
  if (need_each_other) finding.add(remedy::group_in_cmake());
  return finding;
}

}  // namespace

void option_left_on(const LinkInquiry& inquiry, Findings& found) {
  const LinkTrace& trace = inquiry.trace;
  const bool is_whole = std::ranges::any_of(trace.duplicates, [](const DuplicateDefinition& duplicate) {
    const NamedInput& named = duplicate.second->input->named;
    return !named.origin && named.mode.whole_archive;
  });
  const bool is_static = !inquiry.is_fully_static() &&
                         std::ranges::any_of(trace.missing_inputs, [](const MissingInput& missing) {
                           return !missing.named.origin && missing.named.mode.static_only;
                         });
  if (!is_whole && !is_static) return;
  const char* option = is_whole ? "--whole-archive" : "-Bstatic";
  const Strings words = trace.call.pass({is_whole ? "--no-whole-archive" : "-Bdynamic"});
  Finding& finding =
      found.emplace_back(inquiry.finding(Cause::LinkOrder, fact::is_still_in_effect(option), option));
  finding.add(is_whole ? fact::is_taken_whole(file_of(trace.duplicates.back().second))
                       : fact::must_be_archive(trace.missing_inputs.back().named.spelling()));
  finding.add(remedy::end_option(words[0], option));
  finding.changes = {{trace.command.words.size(), 0, words}};
}

void link_order(const LinkInquiry& inquiry, References& open, Findings& found) {
  const std::deque<Input>& inputs = inquiry.trace.inputs;
  // The last mention of a library is the one to move.
  for (auto input = inputs.rbegin(); input != inputs.rend() && !open.empty(); ++input) {
    const auto is_too_early = [&](const OpenReference& reference) {
      if (!input->named.origin || !reference.user || !reference.user->input->named.origin) return false;
      return *reference.user->input->named.origin >= *input->named.origin && answers(*input, reference);
    };
    if (const References answered = take_references(open, is_too_early); !answered.empty())
      found.push_back(explain(inquiry, *input, answered));
  }
}

}  // namespace ldwhy::linking
