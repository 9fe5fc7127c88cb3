#include "diagnose/link/placement.hpp"

#include <ranges>

#include "findings/facts/links.hpp"
#include "knowledge/library_names.hpp"
#include "linker/find_inputs.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

bool is_plain(const InputMode& mode) {
  return !mode.whole_archive && !mode.static_only && !mode.lazy && !mode.raw;
}

bool is_object_word(const LinkTrace& trace, size_t word) {
  const auto input =
      std::ranges::find_if(trace.inputs, [&](const Input& one) { return one.named.origin == word; });
  return input != trace.inputs.end() && input->file->kind == InputFile::Kind::Object;
}

// After -xc, a driver would compile any file that it is given.
bool has_language_at(const LinkCommand& command, size_t position) {
  return std::ranges::any_of(command.words | std::views::take(position),
                             [](const LinkCommand::Word& word) { return word.text.starts_with("-x"); });
}

std::string name_at(const LinkInquiry& inquiry, const std::string& path, bool static_only) {
  const std::string_view file_name = base_name(path);
  const auto file = inquiry.cache.open(path);
  for (const std::string& name :
       {library_stem(path), std::string(link_name(path)), format(":{}", file_name)}) {
    const auto found = find_library(inquiry.cache, inquiry.trace, name, static_only);
    if (!found) continue;
    const InputFile& there = **inquiry.cache.open(*found);
    const auto names_it = [&](const ScriptInput& entry) {
      return link_name(entry.name) == link_name(path) ||
             base_name(entry.name).starts_with(format("lib{}-", name));
    };
    if (&there == file.or_empty() || (there.script && std::ranges::any_of(there.script->inputs, names_it)))
      return "-l" + name;
  }
  return "";
}

Place place_after_word(const LinkInquiry& inquiry, size_t last) {
  const LinkTrace& trace = inquiry.trace;
  const std::map<size_t, InputMode>& modes = trace.line().mode_after;
  if (modes.empty()) return {trace.command.words.size()};
  auto at = modes.lower_bound(std::min(last, modes.rbegin()->first));
  const auto plain = std::find_if(at, modes.end(), [&](const auto& entry) {
    InputMode mode = entry.second;
    mode.static_only &= !inquiry.is_fully_static();
    return is_plain(mode);
  });
  if (plain != modes.end()) at = plain;
  while (std::next(at) != modes.end() && is_object_word(trace, std::next(at)->first)) ++at;
  return {at->first + 1, at->second};
}

}  // namespace

Place place_after(const LinkInquiry& inquiry, const References& references) {
  size_t last = 0;
  for (const OpenReference& reference : references) {
    last = std::max(last, reference.user ? reference.user->input->named.origin.value_or(SIZE_MAX) : SIZE_MAX);
  }
  return place_after_word(inquiry, last);
}

Place place_at_end(const LinkInquiry& inquiry) {
  size_t last = 0;
  for (const NamedInput& input : inquiry.trace.line().inputs) last = std::max(last, input.origin.value_or(0));
  return place_after_word(inquiry, last);
}

Strings words_for(const LinkInquiry& inquiry, const std::string& path, const Place& place) {
  const LinkTrace& trace = inquiry.trace;
  const InputFile& file = **inquiry.cache.open(path);
  const bool must_be_dynamic = place.mode.static_only && file.kind != InputFile::Kind::Archive &&
                               file.kind != InputFile::Kind::Object && !inquiry.is_fully_static();
  Strings words{name_at(inquiry, path, place.mode.static_only && !must_be_dynamic)};
  if (words[0].empty() || (file.kind == InputFile::Kind::Archive && !inquiry.settings.embedded.empty())) {
    words = {trace.command.spell(inquiry.files, path)};
    // Without a soname, its path would go into DT_NEEDED.
    if (file.kind == InputFile::Kind::Shared && file.soname().empty()) {
      words = {format("-L{}", directory_of(words[0])), format("-l:{}", base_name(path))};
    } else if (trace.call.through_driver && has_language_at(trace.command, place.position)) {
      words.insert(words.begin(), "-xnone");
    }
  }
  if (!must_be_dynamic && !place.mode.whole_archive) return words;
  Strings wrapped = trace.call.pass({"--push-state", must_be_dynamic ? "-Bdynamic" : "--no-whole-archive"});
  append(wrapped, words);
  append(wrapped, trace.call.pass({"--pop-state"}));
  return wrapped;
}

std::optional<CommandChange> words_of(const LinkInquiry& inquiry, const NamedInput& input) {
  if (!input.origin) return std::nullopt;
  const std::vector<LinkCommand::Word>& words = inquiry.trace.command.words;
  const size_t position = *input.origin;
  const std::string& text = words[position].text;
  const std::string& before = words[position - 1].text;
  if (before == "-Xlinker" || before == "-l") {
    return text == (before == "-l" ? input.name : input.spelling())
               ? std::optional(CommandChange{position - 1, 2})
               : std::nullopt;
  }
  return text == input.spelling() || text == "-Wl," + input.spelling()
             ? std::optional(CommandChange{position, 1})
             : std::nullopt;
}

void offer_instead(const LinkInquiry& inquiry, Finding& finding, const NamedInput& input,
                   const std::string& path) {
  const Strings words = words_for(inquiry, path, {0, {.static_only = input.mode.static_only}});
  finding.add(remedy::write_instead(words, input.spelling()));
  if (const auto old = words_of(inquiry, input)) finding.changes = {{old->position, old->length, words}};
}

void apply_changes(std::vector<CommandChange> changes, LinkCommand& command) {
  // From the end, so that the positions of the rest hold; and at one position, what is removed goes first.
  std::ranges::sort(changes, std::greater(),
                    [](const CommandChange& change) { return std::pair(change.position, change.length); });
  for (const CommandChange& change : changes) {
    for (size_t i = 0; i < change.length; ++i) command.replace(change.position, {});
    command.insert(change.position, change.words);
  }
}

}  // namespace ldwhy::linking
