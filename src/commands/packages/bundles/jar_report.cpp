#include "commands/packages/bundles/builds.hpp"
#include "commands/packages/bundles/jar.hpp"
#include "findings/facts/bundles.hpp"
#include "knowledge/build_folders.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// What one jar has for the target, and for others.
struct JarBuilds {
  Strings taken;
  Strings others;
  bool has_other_linux = false;
  bool has_other_libc = false;
};

// The jar's own name may say what all its files are for.
std::string telling_name(const OpenPackage& package, const Jar& jar, const std::string& path) {
  return join_path(base_name(jar.folder == package.folder ? package.archive : jar.folder),
                   relative_path(jar.folder, path));
}

JarBuilds sort_builds(const OpenPackage& package, const Jar& jar, const TargetSystem& system,
                      const WantedBuild& wanted) {
  JarBuilds builds;
  Strings of_glibc;
  bool has_musl = false;
  for (const std::string& path : jar.natives) {
    const Binary& binary = system.open_named(path);
    const BuildTarget built_for = build_target_of(binary, telling_name(package, jar, path));
    if (built_for.is_linux() && built_for.machine.empty()) {
      builds.taken.push_back(path);  // Too damaged to say.
    } else if (wanted.may_take(binary, built_for)) {
      builds.taken.push_back(path);
      has_musl |= built_for.libc == Libc::Musl;
      if (built_for.libc == Libc::Glibc) of_glibc.push_back(path);
    } else {
      add_once(builds.others, built_for.name());
      builds.has_other_linux |= built_for.is_linux();
      builds.has_other_libc |= built_for.is_linux() && built_for.machine == wanted.target.machine;
    }
  }
  if (has_musl) std::erase_if(builds.taken, [&](const std::string& path) { return has(of_glibc, path); });
  std::ranges::sort(builds.others);
  return builds;
}

// Java code often falls back on itself, and some jars carry a helper that only Windows needs.
Target without_build(const std::string& typed, const Jar& jar, const JarBuilds& builds,
                     const WantedBuild& wanted) {
  const Fact message = fact::has_no_build(typed, wanted.target.name(), builds.others);
  const bool is_for_one_platform = jar.is_named ? jar.has_fellows : names_platform(base_name(typed));
  if (is_for_one_platform || (!jar.is_named && !builds.has_other_linux))
    return {.path = typed, .findings = {assumption_note(message)}};
  const bool fails = jar.is_named && builds.has_other_linux;
  return {.path = typed,
          .verdict = fails ? Verdict::Fails : Verdict::Loads,
          .findings = {{.severity = fails ? Severity::Error : Severity::Warning,
                        .cause = builds.has_other_libc ? Cause::WrongLibc : Cause::WrongArchitecture,
                        .confidence = Confidence::Likely,
                        .message = message,
                        .object = typed,
                        .evidence = {fact::jar_may_fall_back()},
                        .remedies = {remedy::get_jar_for(typed, wanted.target.name())},
                        .root = typed}}};
}

Finding extraction_is_refused(const std::string& typed) {
  return {.severity = Severity::Warning,
          .cause = Cause::NoexecMount,
          .confidence = Confidence::Likely,
          .message = fact::is_extracted_to_noexec(typed),
          .object = typed,
          .remedies = {remedy::extract_elsewhere()},
          .root = "/tmp"};
}

// Returns the names of those that it needs, directly or not.
Strings substitute_fellows(const TargetSystem& system, const std::string& path, const Strings& fellows,
                           Scenario& scenario) {
  Strings names;
  for (Strings pending{path}; !pending.empty();) {
    const Binary& user = system.open_named(pending.back());
    pending.pop_back();
    for (const std::string_view need : user.needs()) {
      const auto fellow = std::ranges::find_if(fellows, [&](const std::string& other) {
        const std::string_view soname = system.open_named(other).own_name();
        return other != path && (soname.empty() ? base_name(other) : soname) == need;
      });
      if (fellow == fellows.end() || has(names, need)) continue;
      scenario.substitutes.emplace(names.emplace_back(need), pending.emplace_back(*fellow));
    }
  }
  return names;
}

}  // namespace

void judge_jars(const OpenPackage& package, const Checker& checker, Report& report) {
  if (package.jars.empty()) return;
  const WantedBuild wanted(checker);
  for (const Jar& jar : package.jars) {
    const std::string typed = package.files->to_user_path(jar.folder);
    const JarBuilds builds = sort_builds(package, jar, checker.system(), wanted);
    if (builds.taken.empty()) {
      report.targets.push_back(without_build(typed, jar, builds, wanted));
      continue;
    }
    const ScanSource source =
        wanted.target.is_linux() ? ScanSource::NativePackage : ScanSource::WindowsPackage;
    Report part = scan_files(checker, typed, builds.taken, {.source = source});
    load_with_jar(package, checker, part);
    for (Target& target : part.targets) {
      if (!jar.is_named) excuse_outside_libraries(target);
    }
    if (!part.targets.empty()) {
      Findings& findings = part.targets[0].findings;
      if (!builds.others.empty())
        findings.push_back(assumption_note(fact::other_builds_passed_over(typed, builds.others)));
      if (package.files->is_mounted_noexec("/tmp")) findings.push_back(extraction_is_refused(typed));
    }
    absorb(report, std::move(part));
  }
}

void load_with_jar(const OpenPackage& package, const Checker& checker, Report& report) {
  for (Target& target : report.targets) {
    if (target.verdict == Verdict::Loads || package.jars.empty()) continue;
    const std::string path = package.files->from_user_path(target.path);
    const auto jar =
        std::ranges::find_if(package.jars, [&](const Jar& one) { return has(one.natives, path); });
    if (jar == package.jars.end()) continue;
    Strings fellows = sort_builds(package, *jar, checker.system(), WantedBuild(checker)).taken;
    std::ranges::stable_partition(
        fellows, [&](const std::string& other) { return directory_of(other) == directory_of(path); });
    const Depth depth = target.loaded ? Depth::Full : Depth::Scan;
    Plan plan = checker.plan_for(path, depth);
    const Strings names = substitute_fellows(checker.system(), path, fellows, plan.scenario);
    if (names.empty() || plan.scenario.judges_program) continue;
    plan.assumptions.push_back(fact::is_loaded_from_jar(names));
    Target again = checker.judge(plan, depth);
    again.path = target.path;
    target = std::move(again);
  }
}

Strings linux_builds_in_jars(const OpenPackage& package, const TargetSystem& system) {
  Strings paths;
  for (const Jar& jar : package.jars) {
    for (const std::string& path : jar.natives) {
      const BuildTarget built_for =
          build_target_of(system.open_named(path), telling_name(package, jar, path));
      if (built_for.is_linux() && (built_for.machine.empty() || !triplet_of(built_for.machine).empty()))
        paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace ldwhy
