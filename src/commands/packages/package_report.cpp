#include "commands/packages/package_report.hpp"

#include "commands/packages/bundles/appimage.hpp"
#include "commands/packages/bundles/builds.hpp"
#include "commands/packages/bundles/jar.hpp"
#include "commands/packages/bundles/pyinstaller.hpp"
#include "commands/packages/system/installation.hpp"
#include "diagnose/gpu/judge.hpp"
#include "findings/facts/bundles.hpp"
#include "findings/facts/files.hpp"
#include "findings/facts/libraries.hpp"
#include "findings/facts/packages.hpp"
#include "findings/finding.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// The archive that holds a file, which may be another that was named with this one.
const std::string& archive_with(const OpenPackage& package, const std::string& path) {
  const NamedPackage* holder = package.installation ? package.installation->holder_of(path) : nullptr;
  return holder ? holder->archive : package.archive;
}

bool mentions_member(const OpenPackage& package, const std::string& command) {
  const auto is_mentioned = [&](const std::string& archive) { return contains(command, archive + '/'); };
  if (package.installation)
    return std::ranges::any_of(package.installation->named, is_mentioned, &NamedPackage::archive);
  return is_mentioned(package.archive) || std::ranges::any_of(package.requirements, is_mentioned);
}

// A member can be asked about by its path, but no tool can edit it there.
void drop_commands_that_edit_members(const OpenPackage& package, Finding& finding) {
  const auto edits_member = [&](const Remedy& fix) {
    return mentions_member(package, fix.command) && !fix.command.starts_with("ldwhy check ") &&
           !fix.command.starts_with("ldwhy tree ");
  };
  if (std::ranges::all_of(finding.remedies, edits_member)) {
    for (Remedy& fix : finding.remedies) fix = remedy::before_packaging(fix.advice).run(fix.command);
  } else {
    std::erase_if(finding.remedies, edits_member);
  }
  finding.edits.clear();
}

// It is not installed, and a member was spoilt before it was packed.
void replace_reinstalling(const Owner& own, Finding& finding) {
  for (Remedy& fix : finding.remedies) {
    if (fix.advice == remedy::reinstall(own).advice) fix = remedy::fetch_package_again();
  }
}

// A system package is installed at one place, so a run path to its own folder holds on every machine.
void allow_run_paths_to_own_folders(const OpenPackage& package, Report& report) {
  const Installation& installation = *package.installation;
  const Strings members = installation.members_within_reach(installation.holder_of(package.archive)->record);
  const auto leads_to_own_folder = [&](const Finding& finding) {
    if (!finding.message.is(fact::has_fixed_entry)) return false;
    const auto& entry = std::get<std::string>(finding.message.arguments()[2]);
    const std::string folder = package.files->canonical(entry);
    return is_absolute(entry) && std::ranges::any_of(members, [&](const std::string& member) {
             return directory_of(member) == folder;
           });
  };
  for (Target& target : report.targets) std::erase_if(target.findings, leads_to_own_folder);
}

void warn_of_absent_entry_point(const OpenPackage& package, Report& report) {
  if (!is_absolute(package.entry_point) || package.files->exists(package.entry_point)) return;
  report.targets.push_back(
      {.path = package.archive,
       .findings = {{.severity = Severity::Warning,
                     .cause = Cause::NotInstalled,
                     .message = fact::starts_absent_program(package.archive, package.entry_point),
                     .object = package.archive,
                     .evidence = {fact::volume_may_bring_it()},
                     .remedies = {remedy::supply_started_program(true)},
                     .root = package.entry_point}}});
}

void add_notes(const Facts& notes, Target& target) {
  constexpr size_t kMostNotes = 20;
  for (size_t i = 0; i < std::min(notes.size(), kMostNotes); ++i)
    target.findings.push_back(assumption_note(notes[i]));
}

// The members of an image's further architectures have the same paths as those of its first.
void tell_variant_apart(const OpenPackage& package, Target& target) {
  const std::string label = format("{}[{}]", package.archive, package.variants[package.variant]);
  target.path.replace(0, package.archive.size(), label);
  for (Finding& finding : target.findings) {
    if (!finding.root.empty()) finding.root += label;
    std::erase_if(finding.remedies,
                  [&](const Remedy& fix) { return contains(fix.command, package.archive + '/'); });
  }
}

}  // namespace

ScanSource source_of(const OpenPackage& package) {
  using enum OpenPackage::Kind;
  if (package.kind == Folder || package.kind == Zip) return ScanSource::Tarball;
  if (package.kind == AppImage || package.kind == PyInstaller) return ScanSource::NativePackage;
  if (package.kind == Root) return ScanSource::Root;
  const auto& tags = package.platform_tags;
  if (std::ranges::any_of(tags, is_windows_platform)) return ScanSource::WindowsPackage;
  const bool is_built_for_platform = package.kind == Wheel && !tags.empty() && !has(tags, "any");
  return is_built_for_platform ? ScanSource::NativePackage : ScanSource::PurePackage;
}

Report judge_package(const OpenPackage& package, const Checker& checker, const Strings& named,
                     const ProgressCallback& progress) {
  const ScanSettings settings{.progress = progress, .source = source_of(package)};
  Facts notes = package.notes;
  Report report = named.empty() ? scan_files(checker, package.archive,
                                             members_to_judge(package, checker, notes), settings)
                                : check_paths(checker, named, settings);
  if (package.kind == OpenPackage::Kind::Wheel) {
    if (std::ranges::none_of(package.platform_tags, is_windows_platform))
      hold_to_platform_tags(package, checker, report.targets);
    hold_to_windows_tags(package, checker, report.targets);
    if (checker.settings().python.empty()) allow_for_unknown_windows(package, checker, report.targets);
  }
  (named.empty() ? judge_jars : load_with_jar)(package, checker, report);
  if (package.appimage) {
    if (named.empty()) judge_start(package, checker, report);
    adapt_to_appimage(package, report);
  }
  if (package.kind == OpenPackage::Kind::PyInstaller)
    adapt_to_pyinstaller(package.archive, package.folder, report);
  if (package.kind == OpenPackage::Kind::SystemPackage) {
    assume_absent_dependencies(package, checker.system(), report);
    if (checker.settings().audit) {
      allow_run_paths_to_own_folders(package, report);
      audit_dependencies(package, checker, report.targets);
    }
  }
  if (!package.requirements.empty())
    notes.push_back(fact::judged_with_requirements(package.archive, package.requirements));
  if (named.empty()) warn_of_absent_entry_point(package, report);
  if (package.kind == OpenPackage::Kind::Root || package.installation)
    excuse_installed_packages(checker.inventory(), report, package.installation.get());
  if (package.stand_in) {
    allow_for_stand_in(package, report);
    notes.insert(notes.begin(), stand_in_note(package, checker.system(), report.targets));
  }
  judge_gpu_code(checker, report);
  const Owner own = package.goes_into_environment() && !package.members.empty()
                        ? checker.inventory().owners.of(package.members[0], false)
                        : std::nullopt;
  for (Target& target : report.targets) {
    for (Finding& finding : target.findings) {
      if (!package.appimage || package.appimage->real_folder.empty())
        drop_commands_that_edit_members(package, finding);
      if (own) replace_reinstalling(own, finding);
      // Two packages put different files at one path.
      if (finding.severity != Severity::Note && !finding.root.empty())
        finding.root += '\n' + archive_with(package, finding.object);
    }
    // The notes are about the whole package, and an image has thousands of files.
    if (&target == report.targets.data() || target.verdict != Verdict::Loads) add_notes(notes, target);
    sort_by_severity(target.findings);
    if (package.variant > 0) tell_variant_apart(package, target);
  }
  return report;
}

Target damaged_package(const std::string& typed, std::string_view damage) {
  return {.path = typed,
          .verdict = Verdict::Fails,
          .findings = {{.cause = Cause::DamagedFile,
                        .message = fact::cannot_be_installed(typed, damage),
                        .object = typed,
                        .remedies = {remedy::fetch_package_again()},
                        .root = typed}}};
}

}  // namespace ldwhy
