#include "diagnose/hosts/knowledge.hpp"
#include "diagnose/installing.hpp"
#include "diagnose/packages/alternatives.hpp"
#include "diagnose/packages/passes.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/library_names.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

// Severity follows what breaks.
namespace ldwhy {
namespace {

bool fails(const Part& part) { return part.target->verdict != Verdict::Loads; }

void excuse(Finding& finding, const Fact& reason) {
  finding.severity = Severity::Warning;
  finding.is_optional = true;
  finding.modules.clear();
  finding.add(reason);
}

// The package chooses among them as it runs. Those that it names one by one are different things.
bool are_alternatives(const Review& review, const std::vector<const Part*>& members,
                      const std::string& pattern) {
  NameSet stems;
  for (const Part* part : members) stems.insert(stem_of(part->path));
  if (stems.size() < 2 || std::ranges::none_of(members, [](const Part* part) { return fails(*part); }))
    return false;
  const PackageSource& source = review.source_of(*members[0]->owner);
  const std::string start = pattern.substr(0, pattern.size() - 1);
  return std::ranges::none_of(members, [&](const Part* part) {
    if (!fails(*part) || stem_of(part->path) != ModuleFile(part->path).module) return false;
    const bool is_module = !module_name_of(review.system, part->path).empty();
    return source.usage_of(part->path).kind == Usage::Kind::OnImport ||
           (is_module && source.usage_of_prefix(start).kind == Usage::Kind::Unmentioned);
  });
}

// What each alternative lacks, by its path.
using Lacks = std::map<std::string, Strings>;

// Makes it the one finding for all, with the cure of the newest that can be cured.
void speak_for_all(const Review& review, const Lacks& lacks, const Owner& package, Finding& finding) {
  const std::string& first = lacks.begin()->first;
  const Distribution distribution = distribution_of(review.files);
  Remedies remedies;
  finding.evidence.clear();
  for (const auto& [path, lacking] : lacks) {
    finding.add(fact::alternative_lacks(path, lacking));
    const Binary& binary = review.system.open_named(path);
    const auto cure =
        binary.is_for_windows() ? std::nullopt : from_system(distribution, lacking, binary.machine());
    if (cure && !has(remedies, *cure)) remedies.insert(remedies.begin(), *cure);
  }
  finding.cause = Cause::NotInstalled;
  finding.message = fact::no_alternative_loads(package, pattern_of(first), lacks.size());
  finding.root = join_path(directory_of(first), pattern_of(first));
  if (!remedies.empty()) finding.remedies = remedies;
}

void join_alternatives(const Review& review, const std::vector<const Part*>& members) {
  const auto lacks_library = [](const Finding& one) {
    return is_error(one) && one.lacking == Lacking::Library;
  };
  Lacks lacks;
  for (const Part* part : members) {
    for (const Finding& finding : part->target->findings) {
      if (lacks_library(finding)) add_once(lacks[part->path], finding.missing);
    }
    if (!lacks.contains(part->path)) return;  // Then it is no matter of what to install.
  }
  for (const Part* part : members) {
    Findings& findings = part->target->findings;
    Finding joint = *std::ranges::find_if(findings, lacks_library);
    speak_for_all(review, lacks, *part->owner, joint);
    std::erase_if(findings, is_error);
    findings.insert(findings.begin(), std::move(joint));
  }
}

// In a run, the alternatives are those that were tried.
void join_tries(const Review& review, Target& target) {
  const auto opened_by = [&](const Finding& finding) {
    const std::string path = finding.chain.empty() ? "" : review.files.from_user_path(finding.chain[0]);
    return finding.lacking == Lacking::Library && !pattern_of(path).empty() && review.system.open(path) ? path
                                                                                                        : "";
  };
  const auto family_of = [](const std::string& path) {
    return join_path(directory_of(path), pattern_of(path));
  };
  std::map<std::string, Lacks> families;
  for (const Finding& finding : target.findings) {
    if (const std::string path = opened_by(finding); !path.empty())
      add_once(families[family_of(path)][path], finding.missing);
  }
  for (Finding& finding : target.findings) {
    const std::string path = opened_by(finding);
    if (!path.empty() && finding.package && families[family_of(path)].size() > 1)
      speak_for_all(review, families[family_of(path)], finding.package, finding);
  }
}

// Its files have been spoilt, or do not go with something that is installed.
bool is_fault_of_installation(const Review& review, const Finding& finding) {
  constexpr std::array kCauses{
      Cause::VersionSkew,       Cause::CxxAbi,         Cause::DamagedFile, Cause::OverwrittenFile,
      Cause::WrongArchitecture, Cause::PythonMismatch, Cause::WrongLibc};
  return has(kCauses, finding.cause) || review.is_explained(finding);
}

bool is_opened_by_import(const Review& review, const Part& part) {
  const auto& steps = review.checker.knowledge().imports.steps_around(review.installed.python, part.path);
  return std::ranges::any_of(
      steps, [&](const ImportStep& step) { return review.files.is_same_file(step.path, part.path); });
}

// Following all that an import runs takes a second for a framework. Its first file tells whether that could
// reach a library which no source names.
bool may_open_any_library(const Review& review, const Part& part) {
  const std::string root = import_root_of(review.files, part.path);
  if (root.empty()) return false;
  const auto file =
      review.files.read(join_path(top_entry(root, review.root(part.path)), "__init__.py")).or_empty();
  const PythonSource source =
      read_python_source(file.bytes, platform_of(review.system, review.installed.python, part.path));
  return source.opens_computed_name &&
         std::ranges::none_of(review.installed.libraries_of(*part.owner), [&](const std::string& path) {
           return has(source.libraries, link_name(path));
         });
}

// The package looks for the library itself, and there is a copy in the environment to be found.
bool is_fetched_by_package(const Review& review, const Part& part, const Finding& finding) {
  return finding.cause == Cause::SearchPath &&
         review.files.exists(format("{}/lib/{}", review.installed.python.prefix, finding.missing)) &&
         review.source_of(*part.owner).opens_by_name(finding.missing);
}

// conda's builders check each dependency, so a library that none brings was left to a further package.
bool is_left_out_on_purpose(const Review& review, const Part& part) {
  const auto is_of_other_package = [&](const Finding& finding) {
    return !is_error(finding) ||
           (finding.cause == Cause::NotInstalled && !finding.remedies.empty() &&
            !finding.remedies[0].advice.is(remedy::install_libraries) && !is_gpu_driver(finding.missing));
  };
  return part.owner->is_conda() && !module_name_of(review.system, part.path).empty() &&
         std::ranges::all_of(part.target->findings, is_of_other_package) &&
         !is_opened_by_import(review, part);
}

// Absent unless the import of the package around it is sure to load it.
std::optional<bool> stops_import(const Review& review, const Part& part) {
  const ImportTrace& trace = review.checker.knowledge().imports.on_windows.trace(
      review.installed.python, {{.path = part.path, .only_its_packages = true}});
  std::optional<bool> stops;
  for (const ImportEvent& event : trace.events) {
    if (event.loads() && event.branch == 0 && base_name(event.path) == base_name(part.path) &&
        review.files.is_same_file(event.path, part.path))
      stops = stops == true || event.failure == ImportEvent::Failure::EndsImport;
  }
  return stops;
}

// A package none of whose native code loads does not work, however it comes by it.
bool loads_nothing(const Review& review, const Package& package) {
  return review.loads_nothing.get(&package, [&] {
    const auto works = [&](const Part& part) { return part.owner == &package && !fails(part); };
    if (std::ranges::any_of(review.parts, works)) return false;
    std::unordered_set<const Binary*> judged;
    for (const Part& part : review.parts) judged.insert(review.system.open(part.path).or_empty());
    return std::ranges::all_of(review.installed.libraries_of(package), [&](const std::string& path) {
      return judged.contains(review.system.open(path).or_empty());
    });
  });
}

bool is_needed(const Review& review, const Part& part) {
  if (is_left_out_on_purpose(review, part)) return false;
  const bool is_windows = review.installed.python.is_windows;
  // On Windows a package carries programs that only work where it sets PATH for them.
  if (review.system.open_named(part.path).is_program())
    return !is_windows || import_root_of(review.files, part.path).empty();
  if (const auto verdict = is_windows ? stops_import(review, part) : std::nullopt) return *verdict;
  const PackageSource& source = review.source_of(*part.owner);
  Usage::Kind usage = source.usage_of(part.path).kind;
  if (const std::string pattern = pattern_of(part.path);
      usage == Usage::Kind::Unmentioned && !pattern.empty())
    usage = source.usage_of_prefix(pattern.substr(0, pattern.size() - 1)).kind;
  if (usage != Usage::Kind::Unmentioned) return usage == Usage::Kind::OnImport;
  return !module_name_of(review.system, part.path).empty() || loads_nothing(review, *part.owner) ||
         (!is_windows && may_open_any_library(review, part) && is_opened_by_import(review, part));
}

}  // namespace

void fold_alternatives(Review& review) {
  for (const Part& part : review.parts) {
    for (Finding& finding : part.target->findings) {
      if (is_error(finding) && is_fetched_by_package(review, part, finding))
        excuse(finding, fact::package_looks_itself(finding.missing));
    }
  }
  for (Target* target : review.targets) {
    if (!target->package) join_tries(review, *target);
  }
  std::map<std::pair<std::string_view, std::string>, std::vector<const Part*>> families;
  for (const Part& part : review.parts) {
    if (std::string pattern = pattern_of(part.path); !pattern.empty())
      families[{directory_of(part.path), std::move(pattern)}].push_back(&part);
  }
  for (const auto& [key, members] : families) {
    if (!are_alternatives(review, members, key.second)) continue;
    auto chosen =
        std::ranges::find_if_not(members, [](const Part* part) { return has_error(part->target->findings); });
    bool is_by_release = false;
    // Where the host's release chooses, it is no help that another loads.
    for (const BuildSet& set : build_sets_of(review, *members[0]->owner)) {
      if (!set.releases.contains(review.root(members[0]->path))) continue;
      is_by_release = true;
      chosen = std::ranges::find(members, set.fitting_path(),
                                 [&](const Part* part) { return review.root(part->path); });
    }
    if (chosen == members.end() && !is_by_release) {
      join_alternatives(review, members);
      continue;
    }
    // If there is none for the host's release, the package opens none of them, and that is the fault.
    const std::string taken = chosen == members.end() ? "" : (*chosen)->path;
    for (const Part* part : members) {
      for (Finding& finding : part->target->findings) {
        if (is_error(finding) && stem_of(part->path) != stem_of(taken))
          excuse(finding, fact::other_alternative_is_taken(taken));
      }
    }
  }
}

void excuse_optional_parts(Review& review) {
  const auto is_from_outside = [&](const Finding& finding) {
    return is_error(finding) && !is_fault_of_installation(review, finding);
  };
  for (const Part& part : review.parts) {
    if (std::ranges::none_of(part.target->findings, is_from_outside) || is_needed(review, part)) continue;
    for (Finding& finding : part.target->findings) {
      if (is_from_outside(finding)) excuse(finding, fact::is_opened_on_request());
    }
  }
}

}  // namespace ldwhy
