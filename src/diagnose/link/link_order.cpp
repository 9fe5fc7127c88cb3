#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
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
std::vector<Change> grouped(const LinkInquiry& inquiry, const Input& provider, const Place& end) {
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
              const std::string& user, Diagnosis& diagnosis) {
  const Input& named = inquiry.named_input(provider);
  const std::string name = inquiry.spelling(provider);
  const Place place = place_after(inquiry, references);
  std::vector<Fix>& fixes = diagnosis.finding.fixes;
  // Where any member may be wanted, an archive that gave nothing this time may not move either.
  if (is_cycle(provider, references) ||
      (!inquiry.settings.embedded.empty() && provider.file->kind == Kind::Archive)) {
    diagnosis.changes = grouped(inquiry, provider, place);
    fixes.push_back({format("put {} and {} between -Wl,--start-group and -Wl,--end-group", name, user)});
    if (!diagnosis.changes.empty()) return;
    fixes.clear();
  }
  const bool is_path = named.named.kind == NamedInput::Kind::Path && !place.mode.whole_archive &&
                       (provider.file->kind == Kind::Archive || !place.mode.static_only);
  diagnosis.changes = {
      {place.position, 0, is_path ? std::vector{named.named.name} : words_for(inquiry, named.path, place)}};
  const auto old_words = gave_anything(inquiry, provider) ? std::nullopt : words_of(inquiry, named.named);
  if (old_words) diagnosis.changes.push_back(*old_words);
  fixes.push_back({format("{} {} after {}", old_words ? "move" : "repeat", name, user)});
}

Diagnosis diagnose(const LinkInquiry& inquiry, const Input& provider, const References& references) {
  const std::string name = inquiry.spelling(provider);
  const std::string file(base_name(provider.path));
  const std::string user = file_name_of(references.back().user);
  const std::string& linker = inquiry.trace.linker().name;
  Diagnosis diagnosis{inquiry.finding(
      Cause::LinkOrder,
      is_cycle(provider, references) ? format("{} and {} need each other, and are each read once", file, user)
                                     : format("{} comes before {}, which needs it", name, user),
      provider.path)};
  Finding& finding = diagnosis.finding;
  finding.evidence.push_back(
      format("{} defines {}.", inquiry.describe(provider.path), mention(symbols_of(references))));
  add_users(references, finding);
  finding.evidence.push_back(
      provider.file->kind == Kind::Archive
          ? format("{} takes from an archive only what is undefined when it gets there.", linker)
          : format("--as-needed is in effect, so {} drops a library that nothing before it uses.", linker));
  add_cure(inquiry, provider, references, user, diagnosis);
  if (is_cycle(provider, references)) {
    finding.fixes.push_back(
        {"in CMake, make each of the two targets link to the other, or use $<LINK_GROUP:RESCAN,…>"});
  }
  return diagnosis;
}

}  // namespace

void option_left_on(const LinkInquiry& inquiry, Diagnoses& found) {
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
  const std::vector<std::string> words = trace.call.pass({is_whole ? "--no-whole-archive" : "-Bdynamic"});
  Finding finding = inquiry.finding(
      Cause::LinkOrder, format("{} is still in effect for the libraries that the compiler adds", option),
      option);
  finding.evidence.push_back(is_whole ? format("So {} is taken whole, and its members clash.",
                                               file_name_of(trace.duplicates.back().second))
                                      : format("So {} must be an archive, and there is none.",
                                               trace.missing_inputs.back().named.spelling()));
  finding.fixes.push_back({format("put {} after the last library that {} is meant for", words[0], option)});
  found.push_back({std::move(finding), {{trace.command.words.size(), 0, words}}});
}

void link_order(OpenCase& open) {
  const std::deque<Input>& inputs = open.inquiry.trace.inputs;
  // The last mention of a library is the one to move.
  for (auto input = inputs.rbegin(); input != inputs.rend() && !open.references.empty(); ++input) {
    const auto is_too_early = [&](const OpenReference& reference) {
      if (!input->named.origin || !reference.user || !reference.user->input->named.origin) return false;
      return *reference.user->input->named.origin >= *input->named.origin && answers(*input, reference);
    };
    References answered;
    std::ranges::copy_if(open.references, std::back_inserter(answered), is_too_early);
    if (answered.empty()) continue;
    open.found.push_back(
        diagnose(open.inquiry, *input, take_references(open.references, symbols_of(answered))));
  }
}

}  // namespace ldwhy::linking
