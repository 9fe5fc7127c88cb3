#include "commands/link_run/judge_step.hpp"

#include "commands/link_run/build_advice.hpp"
#include "commands/link_run/inner_link.hpp"
#include "diagnose/link/judge_link.hpp"
#include "findings/facts/build_steps.hpp"
#include "support/format.hpp"

namespace ldwhy::linking {
namespace {

Target judge_inner_link(const LinkTools& tools, const LinkSettings& settings, const Launch& launch) {
  const FileTree& files = tools.cache.files;
  const TemporaryFolder scratch;
  const LinkCommand command(files, inner_link(files, launch, scratch.path()), "");
  Target target = judge_link(tools, settings, command);
  // To the model, every file of a link for Windows or WebAssembly is damaged.
  if (has(target.findings, Cause::DamagedFile, &Finding::cause) &&
      !simulate_link(tools.environment, command)->machine)
    throw UsageError("it is no link of ELF files");
  return target;
}

// As `check` would, but only for the open symbols: whether the loader finds its libraries is not at issue
// yet.
Target judge_library_alone(const Checker& checker, const std::string& path, const OpenSymbols& open,
                           const std::string& reason) {
  Target target{.path = path, .verdict = Verdict::Fails};
  Strings rest = open.names;
  for (Finding& finding : checker.judge(has_slash(path) ? path : "./" + path, Depth::Full).findings) {
    const auto is_told = [&](const std::string& name) {
      return has(finding.symbols, name, &SymbolName::name);
    };
    if (is_error(finding) && finding.missing.empty() && std::erase_if(rest, is_told) > 0) {
      // The file will not be there to edit.
      std::erase_if(finding.remedies,
                    [](const Remedy& remedy) { return remedy.kind() == RemedyKind::EditBinary; });
      finding.edits.clear();
      target.findings.push_back(std::move(finding));
    }
  }
  if (!rest.empty()) {
    Finding& finding = target.findings.emplace_back(
        Finding{.message = fact::is_left_open(path, {rest[0], rest.size()}), .object = path});
    for (const std::string& name : rest) finding.symbols.push_back({name});
  }
  target.findings[0].add(fact::link_is_not_modelled(reason));
  return target;
}

}  // namespace

Target explain_failed_link(const LinkTools& tools, const LinkSettings& settings, const Launch& launch) try {
  Target target = judge_inner_link(tools, settings, launch);
  // Such a finding only quotes the linker, which has just been heard.
  std::erase_if(target.findings, [](const Finding& finding) {
    return finding.cause == Cause::Unexplained && finding.symbols.empty() && finding.remedies.empty();
  });
  if (!has_error(target.findings)) target.findings.clear();
  advise_for_build(tools.cache.files, launch, target);
  return target;
} catch (const UsageError&) {
  // A source does not compile, or a file is absent: the tool has said so.
  return {.path = launch.output, .verdict = Verdict::Fails};
}

Target judge_finished_link(const LinkTools& tools, const LinkSettings& settings, const Checker& checker,
                           const Launch& launch, const std::string& path, const OpenSymbols& open) {
  Target target;
  try {
    target = judge_inner_link(tools, settings, launch);
  } catch (const UsageError& error) {
    if (open.names.empty()) throw;
    if (!open.unseen_libraries.empty()) {
      throw UsageError(
          format("cannot tell whether {} is complete: it needs {}, which ldwhy does not find, and {}; "
                 "--allow-undefined lets {} pass",
                 path, list_of(open.unseen_libraries), error.what(), list_of(open.names)));
    }
    target = judge_library_alone(checker, path, open, error.what());
  }
  advise_for_build(tools.cache.files, launch, target);
  return target;
}

}  // namespace ldwhy::linking
