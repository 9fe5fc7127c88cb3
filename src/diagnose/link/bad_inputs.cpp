#include <set>

#include "diagnose/causes/causes.hpp"
#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/link_scene.hpp"
#include "diagnose/link/placement.hpp"
#include "diagnose/precedence.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/links.hpp"

// Files that a link cannot find, or cannot use.
namespace ldwhy::linking {
namespace {

Finding explain_missing_library(const LinkInquiry& inquiry, const MissingInput& input) {
  const std::string& name = input.named.name;
  const LinkScene scene(inquiry, nullptr, {}, &input.named);
  const std::string other = input.incompatible.empty() ? "" : input.incompatible[0];
  const Attempt foreign{
      .path = other, .binary = inquiry.inventory.open(other), .rejection = Rejection::OtherMachine};
  const MissingLibrary missing{.name = name.starts_with(':')
                                           ? name.substr(1)
                                           : "lib" + name + (input.named.mode.static_only ? ".a" : ".so"),
                               .refused = foreign.binary ? &foreign : nullptr,
                               .is_link_name = !name.starts_with(':')};
  return explain_library(scene, missing, misplaced_copies(scene, missing));
}

Finding explain_refused(const LinkInquiry& inquiry, const RefusedInput& refused) {
  const Input& input = *refused.input;
  const Fact name = fact::unit(refused.member, input.path);
  Finding finding = inquiry.finding(Cause::NotLoadable, {}, input.path);
  switch (refused.reason) {
    case RefusedInput::Reason::Damaged:
    case RefusedInput::Reason::WrongMachine: {
      const bool is_damaged = refused.reason == RefusedInput::Reason::Damaged;
      const LinkScene scene(inquiry, nullptr, {});
      const Attempt file{.path = input.path,
                         .binary = &input.file->binary(),
                         .rejection = is_damaged ? Rejection::Damaged : Rejection::OtherMachine};
      finding = is_damaged ? damaged_file(scene, file) : explain_refusal(scene, file);
      finding.object = inquiry.files.shown(inquiry.output_path());
      finding.root = input.path;
      if (is_damaged)
        finding.evidence.insert(finding.evidence.begin(), fact::linker_cannot_read(name, refused.damage));
      break;
    }
    case RefusedInput::Reason::NoIndex:
      finding.cause = Cause::DamagedFile;
      finding.message = fact::has_no_index(input.path, inquiry.trace.linker().name);
      finding.add(remedy::add_index().run("ranlib " + inquiry.quoted(input.path)));
      break;
    case RefusedInput::Reason::SharedInStaticLink:
      finding.message = fact::is_shared_in_static_link(input.path);
      finding.add(remedy::link_archive_instead());
      if (NamedInput named = input.named; !inquiry.is_fully_static())
        offer_instead(inquiry, finding, (named.mode.static_only = true, named), input.path);
      break;
    case RefusedInput::Reason::Program:
      finding.message = fact::refused(input.path, fact::rejection(Rejection::FixedAddressProgram, ""));
      finding.add(remedy::link_as_shared(0));
  }
  return finding;
}

}  // namespace

void missing_inputs(const LinkInquiry& inquiry, Findings& found) {
  // A driver passes a start file that it cannot find by its bare name.
  Strings start_files;
  for (const MissingInput& missing : inquiry.trace.missing_inputs) {
    if (!missing.named.origin && missing.named.name.ends_with(".o"))
      add_once(start_files, missing.named.name);
  }
  if (!start_files.empty()) {
    found
        .emplace_back(
            inquiry.finding(Cause::NotInstalled, fact::lacks_start_files(start_files), "start files"))
        .add(remedy::install_start_files());
    return;
  }
  std::set<std::string> seen;
  for (const MissingInput& missing : inquiry.trace.missing_inputs) {
    const std::string word = missing.named.spelling();
    if (!seen.insert(word).second) continue;
    const bool is_library = missing.named.kind == NamedInput::Kind::Library;
    Finding& finding = found.emplace_back(is_library ? explain_missing_library(inquiry, missing)
                                                     : inquiry.finding(Cause::NotInstalled, {}, word));
    if (finding.cause != Cause::WrongArchitecture)
      finding.message = fact::linker_cannot_find(word, is_library ? "" : std::strerror(missing.error));
    finding.missing = word;
    if (!missing.script.empty() || !missing.named.origin)
      finding.add(fact::is_named_by(inquiry.describe(missing.script)));
    if (!is_library) finding.add(remedy::install_or_correct(word));
  }
}

void refused_inputs(const LinkInquiry& inquiry, Findings& found) {
  std::unordered_set<const InputFile*> seen;
  for (const RefusedInput& refused : inquiry.trace.refused_inputs) {
    if (seen.insert(refused.input->file).second) found.push_back(explain_refused(inquiry, refused));
  }
}

void absent_dependency(const LinkInquiry& inquiry, References& open, Findings& found) {
  // One that can be found accounts for its own symbols only, and one that cannot for all the rest.
  for (const bool is_nearby : {true, false}) {
    for (const AbsentDependency& absent : inquiry.trace.absent_dependencies) {
      MissingLibrary missing{.name = std::string(absent.name)};
      const Sources copies = misplaced_copies(LinkScene(inquiry, absent.needed_by->input, {}), missing);
      const References references = take_references(open, [&](const OpenReference& reference) {
        return reference.user == absent.needed_by && copies.empty() != is_nearby &&
               (copies.empty() || exports(*copies[0].binary, without_version(reference.symbol)));
      });
      if (references.empty()) continue;
      const LinkScene scene(inquiry, absent.needed_by->input, references);
      missing.wants = scene.wants();
      Finding& finding = found.emplace_back(explain_library(scene, missing, copies));
      finding.add(fact::dependencies_are_checked());
      if (copies.empty()) finding.add(remedy::allow_absent_dependency());
    }
  }
}

}  // namespace ldwhy::linking
