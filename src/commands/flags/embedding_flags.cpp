#include "commands/flags/embedding_flags.hpp"

#include <functional>
#include <ranges>
#include <utility>

#include "commands/flags/declared_flags.hpp"
#include "diagnose/link/judge_link.hpp"
#include "diagnose/link/link_causes.hpp"
#include "findings/facts/links.hpp"
#include "findings/finding.hpp"
#include "formats/command_words.hpp"
#include "linker/real_link.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy::linking {
namespace {

std::vector<const PcPackage*> find_named(PkgConfig& pkg_config, const Strings& words) {
  std::vector<PcRequirement> wanted;
  std::string names;
  const auto end_names = [&] { append(wanted, parse_requirements(std::exchange(names, ""))); };
  for (const std::string& word : words) {
    if (word.ends_with(".pc")) {
      end_names();
      wanted.push_back({word});
    } else {
      names += word + ' ';
    }
  }
  end_names();
  if (wanted.empty()) throw UsageError("no package is named");
  std::vector<const PcPackage*> named;
  for (const PcRequirement& requirement : wanted) {
    const PcPackage* package = pkg_config.find(requirement.name);
    if (!package) {
      throw UsageError(
          format("no {}.pc is on pkg-config's path: install its development package, or add its folder "
                 "to PKG_CONFIG_PATH",
                 requirement.name));
    }
    if (!requirement.accepts(package->version)) {
      throw UsageError(format("{} is asked for, but {} is version {}", requirement.text(), package->path,
                              package->version));
    }
    add_once(named, package);
  }
  name_what_is_stood_for(pkg_config, named);
  return named;
}

// It runs in `/`, so that every path that is added to it is absolute.
LinkCommand trial_link(const FileTree& files, const std::string& compiler, const std::string& name) {
  const auto commands = split_shell_commands(compiler);
  Strings words = commands.empty() ? Strings{"cc"} : commands[0];
  if (has_slash(words[0])) words[0] = files.absolute(words[0]);
  append(words, {"-shared", "-o", name});
  return {files, words, "/"};
}

// Members that clash are no fault, since a real link takes only some. The program defines main.
bool concerns_completeness(const Finding& finding) {
  const bool is_main = finding.symbols.size() == 1 && finding.symbols[0].name == "main";
  return finding.cause != Cause::NotPic && finding.cause != Cause::DuplicateSymbol && !is_main;
}

// A fault that the flags have been corrected for is one of the .pc file.
Finding blame_package(Finding finding, const PcPackage& package) {
  finding.object = package.path;
  if (finding.changes.empty() || finding.severity != Severity::Error) return finding;
  finding.severity = Severity::Warning;
  finding.locations = {{package.path, package.private_line}};
  if (finding.cause == Cause::Underlinked) {
    finding.message = fact::is_incomplete(package.path, finding.holder, finding.changes[0].words);
    finding.remedies = {remedy::add_to_private_libs(finding.changes[0].words, package.path)};
  } else {
    finding.message = fact::flags_do_not_link(package.path, finding.message);
  }
  finding.add(fact::flags_are_corrected());
  return finding;
}

struct Trial {
  LinkCommand command;
  Findings findings{};
  std::map<std::string, Finding> not_pic{};  // By archive.
};

// What LTO code needs shows only once it is compiled. A program takes code of any kind, and keeps what it
// exports.
void link_lto_code(const LinkInquiry& inquiry, const std::string& archive, Trial& trial) {
  Strings words = trial.command.as_typed();
  const auto own = std::ranges::find(words, "-shared");
  words.insert(words.erase(own), {"-no-pie", "-rdynamic", "-Wl,-z,muldefs,--defsym=main=0,--whole-archive",
                                  archive, "-Wl,--no-whole-archive"});
  LinkCommand command(inquiry.files, words, "/");
  command.examined = trial.command.examined;
  const RealLink real =
      link_in_scratch(inquiry.files, inquiry.environment.toolchain, command, inquiry.trace.call, false);
  if (real.outcome == RealLink::Outcome::Unknown)
    throw UsageError(format("cannot tell what the LTO code of {} needs: {}", archive, real.said));
  if (real.outcome == RealLink::Outcome::Refused)
    trial.findings.push_back(linker_refusal(inquiry, real.said));
}

// Each archive in turn counts as whole, while the others give only what it needs, as in a real link.
void verify(const LinkTools& tools, LinkSettings settings, const DeclaredFlags& declared, Trial& trial) {
  for (const std::string& archive : declared.named_archives) {
    settings.embedded = archive;
    auto trace = simulate_link(tools.environment, trial.command, archive);
    Correction correction = correct_link(tools, settings, *trace, concerns_completeness);
    append(correction.faults, correction.followers);
    const bool needs_linker =
        std::erase_if(correction.faults, std::mem_fn(&Finding::is_for_want_of_linker)) > 0;
    for (Finding& fault : correction.faults) {
      const auto declarer = declared.declarers.find(fault.holder);
      trial.findings.push_back(blame_package(
          std::move(fault),
          *(declarer == declared.declarers.end() ? declared.declarers.at(archive) : declarer->second)));
    }
    if (correction.command) {
      trial.command = *correction.command;
      trace = simulate_link(tools.environment, trial.command, archive);
    }
    for (Finding& fault : diagnose_link({tools, settings, *trace})) {
      if (fault.cause == Cause::NotPic) trial.not_pic.emplace(fault.holder, fault);
    }
    if (needs_linker && !has_error(trial.findings)) link_lto_code({tools, settings, *trace}, archive, trial);
  }
}

Target conclude(const FlagsRequest& request, const DeclaredFlags& declared, Trial trial,
                std::map<std::string, Finding> replaced) {
  Target target{.path = join(request.packages, " "), .findings = declared.findings};
  append(target.findings, trial.findings);
  for (Finding absence : declared.absences) {
    absence.severity = has_error(trial.findings) ? Severity::Warning : Severity::Note;
    if (absence.severity == Severity::Note) absence.add(fact::nothing_is_open_without());
    target.findings.push_back(std::move(absence));
  }
  for (auto& [archive, finding] : trial.not_pic) {
    replaced.erase(archive);
    finding.object = archive;
    finding.remedies.resize(1);
    if (!request.for_shared_library) {
      finding.severity = Severity::Note;
      finding.message = fact::archive_is_not_pic(archive, false);
      finding.remedies.insert(finding.remedies.begin(), remedy::pass_pic());
    }
    target.findings.push_back(std::move(finding));
  }
  for (auto& [archive, finding] : replaced) {
    finding.severity = Severity::Warning;
    finding.object = archive;
    finding.message = fact::archive_is_not_pic(archive, true);
    finding.remedies.resize(1);
    target.findings.push_back(std::move(finding));
  }
  sort_by_severity(target.findings);
  if (has_error(target.findings)) target.verdict = Verdict::Fails;
  return target;
}

}  // namespace

Target find_embedding_flags(const LinkTools& tools, const FlagsRequest& request) {
  const FileTree& files = tools.cache.files;
  PkgConfig pkg_config(files, tools.inventory.system.settings.variables);
  Embedding embedding{find_named(pkg_config, request.packages), request.embeds_dependencies};
  const LinkCommand bare = trial_link(files, request.compiler, embedding.named[0]->name);
  const auto bare_link = simulate_link(tools.environment, bare);
  std::map<std::string, Finding> replaced;
  for (;;) {
    const DeclaredFlags declared = declared_flags(tools.cache, *bare_link, pkg_config, embedding);
    Trial trial{bare};
    trial.command.insert(bare.words.size(), declared.words);
    trial.command.examined.first_word = bare.words.size();
    for (const PcPackage* package : declared.packages)
      trial.command.examined.sources.push_back(package->path);
    const bool prefers_archives = request.embeds_dependencies && embedding.unusable.empty();
    verify(tools, {.pc_folders = pkg_config.folders(), .prefers_archives = prefers_archives}, declared,
           trial);
    bool must_retry = false;
    for (const auto& [archive, finding] : trial.not_pic) {
      if (!request.for_shared_library || !embedding.unusable.insert(archive).second) continue;
      replaced.emplace(archive, finding);
      must_retry = true;
    }
    if (must_retry) continue;
    Target target = conclude(request, declared, trial, std::move(replaced));
    target.flags.emplace();
    for (const LinkCommand::Word& word : trial.command.words | std::views::drop(bare.words.size()))
      target.flags->push_back(word.text);
    for (const PcPackage* package : declared.packages) target.pc_packages.push_back(*package);
    return target;
  }
}

}  // namespace ldwhy::linking
