#include "commands/observe/bundles.hpp"

#include "findings/facts/runs.hpp"
#include "knowledge/bundlers.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool is_failure(const Observation& one) {
  return one.kind == Observation::Kind::Death || one.kind == Observation::Kind::Refusal;
}

bool has_fault(const Replay& replay, const Finding& finding) {
  return std::ranges::any_of(replay.observations, [&](const Observation& one) {
    return std::ranges::any_of(one.findings, [&](const Finding& other) {
      return other.cause == finding.cause && other.root == finding.root;
    });
  });
}

// Whether `after` has no fault but those of `before`. A failure that the model no longer has is unexplained.
bool is_no_worse(const Replay& after, const Replay& before) {
  return std::ranges::all_of(after.observations, [&](const Observation& one) {
    return std::ranges::all_of(one.findings, [&](const Finding& finding) {
      return !is_error(finding) || finding.cause == Cause::Unexplained || has_fault(before, finding);
    });
  });
}

}  // namespace

RestoredMachine::Files::Files(const FileTree& below, const std::vector<GoneFile>& gone) : MemoryTree(&below) {
  for (const GoneFile& file : gone)
    file.target.empty() ? add_file(file.path, file.content, {.mode = file.mode})
                        : add_symlink(file.path, file.target);
}

RestoredMachine::RestoredMachine(const Checker& now, const std::vector<GoneFile>& gone)
    : now_(now.system().files),
      gone_(gone),
      files_(now_, gone),
      system_(files_, now.system().settings),
      inventory_(system_, now.inventory().search_trees),
      checker_(inventory_, now.settings()) {}

void RestoredMachine::allow_for_absence(Finding& finding) const {
  const auto is_gone = [&](const std::string& path) {
    return !path.empty() && has(gone_, files_.canonical(path), &GoneFile::path);
  };
  const std::string file = is_gone(finding.object) ? finding.object
                           : is_gone(finding.root) ? finding.root
                                                   : "";
  if (finding.severity == Severity::Note || file.empty()) return;
  std::string top = files_.canonical(file);
  while (!now_.exists(std::string(directory_of(top))) || bundler_of(directory_of(top)))
    top = std::string(directory_of(top));
  finding.add(fact::was_there_for_run(top));
  finding.edits.clear();
  std::erase_if(finding.remedies, [&](const Remedy& fix) {
    const auto names_it = [&](const FactArgument& argument) {
      const File* named = std::get_if<File>(&argument);
      return named && is_within(named->path, top);
    };
    return fix.kind() == RemedyKind::EditBinary || contains(fix.command, top) ||
           (fix.kind() == RemedyKind::Configure && std::ranges::any_of(fix.advice.arguments(), names_it));
  });
  const bool is_in_the_way = finding.cause == Cause::WrongCopy && is_gone(finding.root);
  const bool is_misplaced = finding.cause == Cause::SearchPath || finding.cause == Cause::NotInstalled;
  finding.add(is_in_the_way  ? remedy::leave_out_of_bundle(finding.root)
              : is_misplaced ? remedy::put_in_bundle(finding.missing, file)
                             : remedy::replace_in_bundle(file));
}

void blame_leaked_path(const RecordedProcess& process, const Checker& checker,
                       const std::vector<GoneFile>& gone, Replay& result) {
  const std::string_view value = process.variable("LD_LIBRARY_PATH");
  const std::string_view own = checker.system().settings.variables.get("LD_LIBRARY_PATH");
  if (value == own || std::ranges::none_of(result.observations, is_failure)) return;
  const FileTree& files = checker.system().files;
  std::string folder;
  for (const std::string_view entry : tokens(value, ":;")) {
    if (has(tokens(own, ":;"), entry)) continue;
    const std::string real = files.canonical(seen_from(process.folder, entry));
    const auto lies_there = [&](const GoneFile& file) { return directory_of(file.path) == real; };
    if (folder.empty() && (!process.library_path_from.empty() || std::ranges::any_of(gone, lies_there)))
      folder = real;
  }
  // The path is meant for the bundle's own programs.
  if (folder.empty() || process.library_path_from == process.program ||
      has(gone, files.canonical(seen_from(process.folder, process.program)), &GoneFile::path))
    return;
  RecordedProcess restored = process;
  restored.variables["LD_LIBRARY_PATH"] = own;
  const Replay without = replay(restored, checker);
  if (!is_no_worse(without, result)) return;
  const Bundler* bundler = bundler_of(folder);
  for (const auto& [name, ignored] : process.variables) bundler = bundler ? bundler : bundler_that_sets(name);
  for (Observation& one : result.observations) {
    for (Finding& finding : one.findings) {
      if (!is_failure(one) || finding.cause == Cause::Unexplained || has_fault(without, finding)) continue;
      finding.add(fact::inherits_library_path(process.program, process.library_path_from));
      finding.edits.clear();
      finding.remedies = {
          remedy::restore_library_path(process.library_path_from, bundler ? bundler->saved_path : "")};
    }
  }
}

}  // namespace ldwhy
