#include <utility>

#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "diagnose/providers.hpp"
#include "diagnose/spellings.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/releases.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

// No library that could be added defines the symbol.
namespace ldwhy::linking {
namespace {

void report_missing_main(OpenCase& open) {
  const References references = take_references(open.references, {"main"});
  if (references.empty()) return;
  Finding finding = open.inquiry.finding(
      Cause::NeverDefined,
      format("{} is linked as a program, but nothing defines main", open.inquiry.output_name()), "main");
  add_users(references, finding);
  finding.fixes = {{"add the file that defines main"}, {"if a library is meant, add -shared"}};
  open.found.push_back({std::move(finding)});
}

// The library that a symbol's prefix or namespace names is on the line, and lacks it.
void report_older_libraries(OpenCase& open) {
  for (const Input& input : open.inquiry.trace.inputs) {
    if (!input.named.origin || input.file->kind == InputFile::Kind::Object || input.file->script) continue;
    Names symbols;
    for (const OpenReference& reference : open.references) {
      const bool is_own = reference.user && reference.user->input == &input;
      const bool lacks_version =
          contains(reference.symbol, "@") && input.file->defines(without_version(reference.symbol));
      if (!is_own && (lacks_version || is_named_after(reference.symbol, input.path)))
        add_once(symbols, reference.symbol);
    }
    if (symbols.empty()) continue;
    const References references = take_references(open.references, symbols);
    const std::string user = file_name_of(references[0].user);
    Finding finding = open.inquiry.finding(
        Cause::VersionSkew,
        format("{} lacks {}, which {} expects of it", base_name(input.path), mention(symbols), user),
        input.path);
    finding.confidence = Confidence::Likely;
    add_users(references, finding);
    finding.evidence.push_back(format("The name belongs to {}, and no other copy nearby has it.",
                                      open.inquiry.describe(input.path)));
    finding.fixes = {
        {format("link the release of {} whose headers {} was compiled with, built with the same options",
                base_name(input.path), user)},
        {format("if {} is your own, define it there", base_name(input.path))}};
    open.found.push_back({std::move(finding)});
  }
}

}  // namespace

void wrong_copy(OpenCase& open) {
  const LinkInquiry& inquiry = open.inquiry;
  for (const Input& input : inquiry.trace.inputs) {
    const InputFile::Kind kind = input.file->kind;
    if (!input.named.origin || !input.script.empty() || input.is_indirect || open.references.empty() ||
        (kind != InputFile::Kind::Shared && kind != InputFile::Kind::Archive) ||
        is_toolchain_runtime(input.path)) {
      continue;
    }
    References of_others = open.references;
    std::erase_if(of_others, [&](const OpenReference& reference) {
      return reference.user && reference.user->input == &input;
    });
    const Candidates better = cover(inquiry, open.nearby.copies_of(input), of_others);
    if (better.empty()) continue;
    const Candidate& copy = better[0];
    Diagnosis diagnosis{inquiry.finding(
        Cause::WrongCopy,
        format("the link takes a copy of {} that lacks {}", base_name(input.path), mention(copy.symbols)),
        input.path)};
    Finding& finding = diagnosis.finding;
    finding.evidence.push_back(
        input.named.kind == NamedInput::Kind::Library
            ? format("{} finds {} first.", input.named.spelling(), inquiry.describe(input.path))
            : format("The command names {}.", inquiry.describe(input.path)));
    finding.evidence.push_back(format("{} defines {}.", inquiry.describe(copy.path), mention(copy.symbols)));
    add_users(take_references(open.references, copy.symbols), finding);
    const std::vector<std::string> words =
        words_for(inquiry, copy.path, {0, {.static_only = input.named.mode.static_only}});
    finding.fixes.push_back(
        {format("write {} in place of {}", shell_command(words), input.named.spelling())});
    if (auto change = words_of(inquiry, input.named))
      diagnosis.changes = {{change->position, change->length, words}};
    open.found.push_back(std::move(diagnosis));
  }
}

void runtime_too_old(OpenCase& open) {
  std::map<std::string, Names> by_release;
  for (const std::string_view symbol : symbols_of(open.references)) {
    // The headers of glibc 2.38 rename strtol and scanf, so that even an archive shows where it was compiled.
    const std::string_view version =
        symbol.starts_with("__isoc23_") ? "GLIBC_2.38" : symbol.substr(symbol.find('@') + 1);
    if (const std::string release = version == symbol ? "" : release_that_introduced(version);
        !release.empty())
      by_release[release].push_back(symbol);
  }
  for (const auto& [release, symbols] : by_release) {
    const References references = take_references(open.references, symbols);
    const std::string user = file_name_of(references[0].user);
    Finding finding = open.inquiry.finding(
        Cause::RuntimeTooOld,
        format("{} was built for {}, and this link has an older runtime", user, release), user);
    add_users(references, finding);
    finding.fixes = {{format("link with a toolchain that has {} or later", release)},
                     {format("rebuild {} with this toolchain", user)}};
    open.found.push_back({std::move(finding)});
  }
}

void object_left_out(OpenCase& open) {
  const LinkInquiry& inquiry = open.inquiry;
  if (!inquiry.settings.embedded.empty()) return;
  for (const Candidate& object : cover(inquiry, open.nearby.own_objects(), open.references)) {
    const References references = take_references(open.references, object.symbols);
    const std::string word = inquiry.trace.command.spell(inquiry.files, object.path);
    Finding finding = inquiry.finding(
        Cause::NeverDefined,
        format("{} is left out of the link, and defines {}", base_name(object.path), mention(object.symbols)),
        object.path);
    add_users(references, finding);
    finding.fixes.push_back({format("add {} to the link, or its source to the target", word)});
    open.found.push_back({std::move(finding), {{place_after(inquiry, references).position, 0, {word}}}});
  }
}

void never_defined(OpenCase& open) {
  report_missing_main(open);
  report_older_libraries(open);
  if (open.references.empty()) return;
  const References references = std::exchange(open.references, {});
  const Names symbols = symbols_of(references);
  const std::string output = open.inquiry.output_name();
  Finding finding = open.inquiry.finding(
      Cause::NeverDefined,
      format("{} uses {}, which nothing defines", file_name_of(references[0].user), mention(symbols)), "");
  finding.confidence = Confidence::Likely;
  add_users(references, finding);
  finding.evidence.push_back(
      format("No input defines {}, nor any library in the linker's folders or beside the inputs.",
             symbols.size() == 1 ? "it" : "them"));
  add_definition_fixes(output, finding);
  finding.fixes.push_back({"if it belongs to a library elsewhere, point --search at that"});
  if (open.inquiry.trace.line().is_shared() && open.inquiry.settings.embedded.empty()) {
    finding.fixes.push_back(
        {format("if it belongs to the program that opens {}, name that with --host", output)});
  }
  open.found.push_back({std::move(finding)});
}

}  // namespace ldwhy::linking
