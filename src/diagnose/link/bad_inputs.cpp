#include <cstring>

#include "diagnose/link/link_causes.hpp"
#include "diagnose/link/placement.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

// Files that a link cannot find, or cannot use.
namespace ldwhy::linking {
namespace {

using Reason = RefusedInput::Reason;

std::optional<std::string> first_usable(const LinkInquiry& inquiry, const std::vector<std::string>& paths,
                                        std::string_view glob) {
  for (const std::string& path : paths) {
    const auto file = matches_glob(glob, base_name(path)) ? inquiry.cache.open(path)
                                                          : IoResult<const InputFile*>{.error = 1};
    if (file && (*file)->kind != InputFile::Kind::Damaged &&
        fit_together(inquiry.trace.machine, (*file)->header()))
      return path;
  }
  return std::nullopt;
}

void replace_input(const LinkInquiry& inquiry, const NamedInput& named, const std::vector<std::string>& words,
                   Diagnosis& diagnosis) {
  if (const auto old = words_of(inquiry, named)) diagnosis.changes = {{old->position, old->length, words}};
}

void explain_missing_library(const LinkInquiry& inquiry, const Neighbourhood& nearby,
                             const MissingInput& missing, Diagnosis& diagnosis) {
  const NamedInput& named = missing.named;
  const bool is_exact = named.name.starts_with(':');
  const std::string stem = is_exact ? named.name.substr(1) : "lib" + named.name;
  const std::vector<std::string> paths = nearby.paths_starting_with(stem);
  Finding& finding = diagnosis.finding;
  auto copy = first_usable(inquiry, paths, is_exact ? stem : stem + (named.mode.static_only ? ".a" : ".so"));
  if (!copy && !is_exact) copy = first_usable(inquiry, paths, stem + ".a");
  if (copy) {
    const std::string option =
        "-L" + inquiry.trace.command.spell(inquiry.files, std::string(directory_of(*copy)));
    finding.cause = Cause::SearchPath;
    finding.evidence.push_back(
        format("{} is in a folder that the linker does not search.", inquiry.describe(*copy)));
    finding.fixes.push_back({format("add {}", shell_quoted(option))});
    const auto old = words_of(inquiry, named);
    diagnosis.changes = {{old ? old->position : inquiry.trace.command.words.size(), 0, {option}}};
    return;
  }
  const auto shared = is_exact ? std::nullopt : first_usable(inquiry, paths, stem + ".so*");
  if (shared && named.mode.static_only) {
    finding.evidence.push_back(
        format("A static library is asked for, and there is only {}.", inquiry.describe(*shared)));
  } else if (shared) {
    finding.evidence.push_back(format("{} is there, but not the {}.so that a development package adds.",
                                      inquiry.describe(*shared), stem));
  } else if (!missing.incompatible.empty()) {
    finding.cause = Cause::WrongArchitecture;
    finding.evidence.push_back(
        format("{} is for another machine, and is skipped.", inquiry.describe(missing.incompatible[0])));
  } else {
    finding.evidence.push_back(format("It is in none of the linker's {}, nor beside the inputs.",
                                      count_of(inquiry.trace.search_folders.size(), "folder")));
  }
  finding.fixes.push_back(
      {format("install the {} package of {}{}, or add its folder with -L",
              named.mode.static_only ? "static" : "development", stem,
              inquiry.trace.machine ? " for " + machine_name(*inquiry.trace.machine) : "")});
  if (shared && !inquiry.is_fully_static()) {
    const std::vector<std::string> words =
        words_for(inquiry, *shared, {0, {.static_only = named.mode.static_only}});
    finding.fixes.insert(named.mode.static_only ? finding.fixes.begin() : finding.fixes.end(),
                         {format("write {} in place of {}", shell_command(words), named.spelling())});
    replace_input(inquiry, named, words, diagnosis);
  }
}

void explain_refusal(const LinkInquiry& inquiry, const RefusedInput& refused, Diagnosis& diagnosis) {
  const Input& input = *refused.input;
  const std::string file(base_name(input.path));
  const std::string name = refused.member.empty() ? file : format("{} of {}", refused.member, file);
  Finding& finding = diagnosis.finding;
  switch (refused.reason) {
    case Reason::Damaged:
      finding.message = format("{} is not a file that a linker can read", name);
      finding.evidence.push_back(format("In {}, {}.", inquiry.describe(input.path), refused.damage));
      finding.fixes.push_back({format("rebuild or reinstall {}", file)});
      break;
    case Reason::WrongMachine:
      finding.cause = Cause::WrongArchitecture;
      finding.message =
          format("{} is not for {}, as the rest of the link is", name, machine_name(*inquiry.trace.machine));
      if (const auto header = input.file->header()) {
        finding.evidence.push_back(
            format("{} is for {}.", inquiry.describe(input.path), machine_name(*header)));
      }
      finding.fixes.push_back(
          {format("use a build of {} for {}", file, machine_name(*inquiry.trace.machine))});
      break;
    case Reason::NoIndex:
      finding.message = format("{} has no symbol index, which {} needs", file, inquiry.trace.linker().name);
      finding.fixes.push_back({"add one, with gcc-ranlib or llvm-ranlib if it holds LTO objects",
                               "ranlib " + shell_quoted(inquiry.files.shown(input.path))});
      break;
    case Reason::SharedInStaticLink:
      finding.cause = Cause::NotLoadable;
      finding.message = format("{} is a shared library, where -static or -Bstatic allows none", file);
      finding.fixes.push_back(
          {"link its archive instead, or put it after -Wl,-Bdynamic in a link without -static"});
      if (!inquiry.is_fully_static()) {
        replace_input(inquiry, input.named, words_for(inquiry, input.path, {0, {.static_only = true}}),
                      diagnosis);
      }
      break;
    case Reason::Program:
      finding.cause = Cause::NotLoadable;
      finding.message = format("{} is a program, not a library or an object file", file);
      finding.fixes.push_back({"compile it with -c, or link it with -shared"});
      break;
  }
}

// A driver passes a start file that it cannot find by its bare name.
bool lacks_own_files(const LinkInquiry& inquiry, Diagnoses& found) {
  std::vector<std::string> names;
  for (const MissingInput& missing : inquiry.trace.missing_inputs) {
    if (!missing.named.origin && missing.named.name.ends_with(".o")) add_once(names, missing.named.name);
  }
  if (names.empty()) return false;
  Finding finding = inquiry.finding(
      Cause::NotInstalled, format("the compiler lacks its start files {}", list_of(names)), "start files");
  finding.fixes.push_back(
      {"install the C library's development package for this target (for -m32, gcc-multilib), or correct "
       "--sysroot"});
  found.push_back({std::move(finding)});
  return true;
}

}  // namespace

void missing_inputs(const LinkInquiry& inquiry, const Neighbourhood& nearby, Diagnoses& found) {
  if (lacks_own_files(inquiry, found)) return;
  std::unordered_set<std::string> seen;
  for (const MissingInput& missing : inquiry.trace.missing_inputs) {
    const std::string word = missing.named.spelling();
    if (!seen.insert(word).second) continue;
    Diagnosis diagnosis{
        inquiry.finding(Cause::NotInstalled, format("the linker cannot find {}", word), word)};
    Finding& finding = diagnosis.finding;
    finding.missing = word;
    if (!missing.script.empty()) {
      finding.evidence.push_back(format("The linker script {} names it.", inquiry.describe(missing.script)));
    } else if (!missing.named.origin) {
      finding.evidence.emplace_back("The compiler driver adds it.");
    }
    if (missing.named.kind == NamedInput::Kind::Library) {
      explain_missing_library(inquiry, nearby, missing, diagnosis);
    } else {
      finding.evidence.push_back(format("{}: {}.", word, std::strerror(missing.error)));
      finding.fixes.push_back(
          {format("install the package that has {}, or correct the path", base_name(word))});
    }
    found.push_back(std::move(diagnosis));
  }
}

void refused_inputs(const LinkInquiry& inquiry, Diagnoses& found) {
  std::unordered_set<const InputFile*> seen;
  for (const RefusedInput& refused : inquiry.trace.refused_inputs) {
    if (!seen.insert(refused.input->file).second) continue;
    explain_refusal(inquiry, refused,
                    found.emplace_back(inquiry.finding(Cause::DamagedFile, "", refused.input->path)));
  }
}

void absent_dependency(OpenCase& open) {
  const LinkInquiry& inquiry = open.inquiry;
  // One that can be found accounts for its own symbols only, and one that cannot for all the rest.
  for (const bool is_nearby : {true, false}) {
    for (const auto& [name, user] : inquiry.trace.absent_dependencies) {
      const auto copy =
          first_usable(inquiry, open.nearby.paths_starting_with(base_name(name)), base_name(name));
      Names symbols;
      for (const OpenReference& reference : open.references) {
        if (reference.user != user || copy.has_value() != is_nearby) continue;
        if (!copy || (*inquiry.cache.open(*copy))->defines(reference.symbol))
          symbols.push_back(reference.symbol);
      }
      if (symbols.empty()) continue;
      Diagnosis diagnosis{inquiry.finding(
          copy ? Cause::SearchPath : Cause::NotInstalled,
          format("the linker cannot find {}, which {} needs", name, file_name_of(user)), name)};
      Finding& finding = diagnosis.finding;
      finding.missing = name;
      add_users(take_references(open.references, symbols), finding);
      finding.evidence.emplace_back(
          "GNU ld checks a program's libraries against their dependencies, and does not look "
          "for those in the -L folders.");
      if (copy) {
        const std::string folder =
            inquiry.trace.command.spell(inquiry.files, std::string(directory_of(*copy)));
        const std::vector<std::string> words = inquiry.trace.call.pass({"-rpath-link", folder});
        finding.evidence.push_back(format("It is at {}.", inquiry.describe(*copy)));
        finding.fixes = {{format("add {}", shell_command(words))},
                         {format("give {} a run path that leads to it, which the loader will need too",
                                 file_name_of(user))}};
        diagnosis.changes = {{inquiry.trace.command.words.size(), 0, words}};
      } else {
        finding.fixes = {{format("install {}, or name its folder with -Wl,-rpath-link", name)},
                         {"if it will be there at run time, add -Wl,--allow-shlib-undefined"}};
      }
      open.found.push_back(std::move(diagnosis));
    }
  }
}

}  // namespace ldwhy::linking
