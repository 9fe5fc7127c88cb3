#include <set>

#include "commands/packages/package_report.hpp"
#include "commands/packages/system/installation.hpp"
#include "commands/packages/system/ties.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "findings/facts/packages.hpp"
#include "findings/facts/plugins.hpp"
#include "inventory/system/databases.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

using Relations = std::vector<Relation>;

class Assumer {
 public:
  Assumer(const OpenPackage& package, const TargetSystem& system, const std::vector<Target>& targets)
      : files_(*package.files), installation_(*package.installation), system_(system) {
    for (const Target& target : targets) {
      const std::string path = files_.from_user_path(target.path);
      if (is_program(path)) programs_.push_back(path);
      for (const Finding& finding : target.findings) {
        if (!lacks_library(finding)) continue;
        missing_.insert(finding.missing);
        if (is_program(path)) missing_in_programs_.emplace(path, finding.missing);
      }
    }
  }

  // Returns whether it is in doubt, and so no finding at all.
  bool reconsider(Finding& finding) {
    const auto& outdated = installation_.owners_of_outdated_files;
    if (const auto owner = outdated.find(finding.missing); owner != outdated.end())
      return assume(finding, Confidence::Likely, {owner->second});
    if (lacks_library(finding)) return reconsider_library(finding);
    if (finding.message.is(fact::has_unknown_host) && installation_.holder_of(finding.object)) {
      assume_tied_host(finding);
      return false;
    }
    const bool lacks_symbols = holder_of(finding) && finding.missing.empty() && !finding.symbols.empty();
    return lacks_symbols && is_plugin(path_of(finding)) && reconsider_symbols(finding);
  }

  Strings doubtful_needs;
  Strings doubtful_dependencies;

 private:
  std::string path_of(const Finding& finding) const { return files_.from_user_path(finding.object); }

  // Null unless it is an error, of a package that was named.
  const NamedPackage* holder_of(const Finding& finding) const {
    return is_error(finding) ? installation_.holder_of(finding.object) : nullptr;
  }

  const AbsentDependencies& absent_for(const Finding& finding) {
    const auto [entry, is_new] = absent_.try_emplace(installation_.holder_of(finding.object));
    if (is_new) entry->second = installation_.absent_for(entry->first->record, files_);
    return entry->second;
  }

  // One that the package holds itself is merely misplaced, and no dependency would help.
  bool lacks_library(const Finding& finding) const {
    if (!is_shared_library_name(finding.missing) || has_slash(finding.missing)) return false;
    const NamedPackage* holder = holder_of(finding);
    return holder && std::ranges::none_of(holder->members, [&](const std::string& member) {
             return base_name(member).starts_with(finding.missing);
           });
  }

  bool is_program(const std::string& path) const {
    const Binary* binary = system_.open(path).or_empty();
    return binary && binary->is_program() && !contains(base_name(path), ".so");
  }

  // A plugin lies in a folder of its host's, where a library for all lies in one of the loader's.
  bool is_plugin(const std::string& path) const {
    return !is_program(path) &&
           (!private_folders_above(files_, path).empty() || !contains(directory_of(path), "/lib"));
  }

  static bool lies_in_folder_of(const std::string& plugin, std::string_view name) {
    const std::string product = product_of(name);
    return !product.empty() &&
           std::ranges::any_of(tokens(directory_of(plugin), "/"),
                               [&](std::string_view folder) { return product_of(folder) == product; });
  }

  // One of the package's own, which the plugin's place points to.
  static bool is_host(const std::string& program, const std::string& plugin) {
    const std::string_view home = directory_of(program);
    return lies_in_folder_of(plugin, base_name(program)) || is_within(plugin, home) ||
           (is_within(plugin, directory_of(home)) && directory_of(home) != "/usr" &&
            directory_of(home) != "/");
  }

  bool is_absent_host(const Relation& dependency, const std::string& plugin) const {
    const auto is_its_host = [&](const std::string& program) { return is_host(program, plugin); };
    return !holds_no_code(dependency.name) && !dependency.name.starts_with("lib") &&
           library_in(dependency).empty() && lies_in_folder_of(plugin, dependency.name) &&
           std::ranges::none_of(programs_, is_its_host);
  }

  bool is_tied_to(const Finding& finding, const Relation& dependency) const {
    const std::string plugin = path_of(finding);
    if (holds_no_code(dependency.name)) return false;
    // A library may be the host itself, as libstrongswan is of libstrongswan-aes.so.
    if (dependency.name.starts_with("lib") && base_name(plugin).starts_with(dependency.name + '-'))
      return true;
    // The plugin gets the libraries of its host.
    if (dependency.name.starts_with("lib") || !library_in(dependency).empty()) {
      return std::ranges::any_of(missing_in_programs_, [&](const auto& lack) {
        return is_host(lack.first, plugin) && stands_for_library(dependency, lack.second);
      });
    }
    if (is_absent_host(dependency, plugin)) return true;
    // A tool is often named after the very library that was left off the link.
    return finding.cause != Cause::Underlinked &&
           std::ranges::all_of(finding.symbols, [&](const SymbolName& symbol) {
             const std::string family = lowercase(name_family(symbol.name));
             return !family.empty() &&
                    (has(tokens(dependency.name, "-"), family) || product_of(dependency.name) == family);
           });
  }

  // Returns whether an absent dependency is tied to the plugin, which makes a note of the finding.
  bool assume_tied_host(Finding& finding) {
    const AbsentDependencies& absent = absent_for(finding);
    for (const Relations* relations : {&absent.required, &absent.recommended, &absent.suggested}) {
      const Strings hosts =
          names_where(*relations, [&](const Relation& one) { return is_tied_to(finding, one); });
      if (hosts.empty()) continue;
      assume(finding, Confidence::Likely, hosts);
      return true;
    }
    return false;
  }

  bool reconsider_symbols(Finding& finding) {
    const bool is_underlinked = finding.cause == Cause::Underlinked;
    const bool is_unproven = finding.cause == Cause::Unexplained || finding.cause == Cause::NeverDefined ||
                             finding.confidence == Confidence::Likely;
    if (!is_underlinked && !is_unproven) return false;
    const AbsentDependencies& absent = absent_for(finding);
    // Its host may well be linked to a library that defines them, as PHP is to PCRE.
    if (assume_tied_host(finding)) return false;
    // A host need not be named as its folder is.
    return !is_underlinked && doubt(format("the symbols that {} leaves open", base_name(finding.object)),
                                    names_where(absent.required, [](const Relation& one) {
                                      return !one.name.starts_with("lib") && may_hold_library(one, "");
                                    }));
  }

  bool doubt(const std::string& need, const Strings& dependencies) {
    if (!dependencies.empty()) add_once(doubtful_needs, need);
    for (const std::string& name : dependencies) add_once(doubtful_dependencies, name);
    return !dependencies.empty();
  }

  // Debian's packages hold libraries of any name, so the lack of evidence proves no fault.
  Strings unclaimed(const Relations& relations, const std::string& soname) const {
    return names_where(relations, [&](const Relation& one) {
      return may_hold_library(one, soname) && std::ranges::none_of(missing_, [&](const std::string& other) {
               return stands_for_library(one, other);
             });
    });
  }

  // A named package that it requires has the library, but with another soname.
  bool has_moved_on(const Finding& finding) const {
    const NamedPackage& holder = *holder_of(finding);
    const auto is_other_major = [&](const std::string& member) {
      const std::string_view name = base_name(member);
      return contains(name, ".so.") && link_name(name) == link_name(finding.missing) &&
             !has(holder.members, member);
    };
    return finding.cause == Cause::OtherVariant &&
           std::ranges::any_of(installation_.members_within_reach(holder.record), is_other_major);
  }

  bool reconsider_library(Finding& finding) {
    const std::string soname = finding.missing;
    const std::string path = path_of(finding);
    const AbsentDependencies& absent = absent_for(finding);
    // A capability is written by the build, and promises no further package that still has the old soname.
    const bool is_superseded = has_moved_on(finding);
    const auto stands_for_it = [&](const Relation& one) {
      return stands_for_library(one, soname) && (!is_superseded || library_in(one).empty());
    };
    const auto is_likely = [&](const Relation& one) { return is_likely_to_hold(one, soname); };
    for (const Relations* relations : {&absent.required, &absent.recommended}) {
      if (const Strings names = names_where(*relations, stands_for_it); !names.empty())
        return assume(finding, Confidence::Proven, {names[0]});
    }
    if (const Strings names = names_where(absent.suggested, stands_for_it); !names.empty())
      return warn(finding, names);
    if (const Strings names = names_where(absent.required, is_likely); !names.empty())
      return assume(finding, Confidence::Likely, names);
    Relations optional = absent.recommended;
    append(optional, absent.suggested);
    if (const Strings names = names_where(optional, is_likely); !names.empty()) return warn(finding, names);
    // A library that no distribution has under its own name may be a private one of the host's.
    const bool is_known = is_packaged_by_debian(soname);
    const Strings hosts =
        names_where(absent.required, [&](const Relation& one) { return is_absent_host(one, path); });
    if (!hosts.empty() && !is_known && is_plugin(path)) return assume(finding, Confidence::Likely, hosts);
    if (doubt(soname, unclaimed(absent.required, soname))) return true;
    if (const Strings names = unclaimed(optional, soname); !names.empty() && (!is_known || is_plugin(path)))
      return warn(finding, names);
    const Strings possible =
        names_where(absent.required, [&](const Relation& one) { return may_hold_library(one, soname); });
    if (!possible.empty()) finding.confidence = Confidence::Likely;
    if (is_superseded || finding.cause == Cause::WrongLibc) return false;
    // Where a dependency has the library, it is the way there that is lacking.
    const auto holds_it = [&](const std::string& member) { return base_name(member).starts_with(soname); };
    const SystemPackage& record = holder_of(finding)->record;
    if (finding.cause != Cause::NotInstalled &&
        std::ranges::any_of(installation_.members_within_reach(record), holds_it))
      return false;
    finding.add(fact::no_dependency_is_tied(possible));
    finding.remedies.insert(finding.remedies.begin(),
                            remedy::add_to_depends(soname, static_cast<Number>(record.manager)));
    return false;
  }

  // These two leave no doubt.
  static bool assume(Finding& finding, Confidence confidence, const Strings& dependencies) {
    const std::string_view plugin = finding.missing.empty() ? base_name(finding.object) : "";
    finding = assumption_note(fact::comes_from_dependency(finding.missing, plugin, dependencies));
    finding.confidence = confidence;
    return false;
  }

  bool warn(Finding& finding, const Strings& suggestions) const {
    Strings words = system_install_words(distribution_with(files_, holder_of(finding)->record.manager));
    words.push_back(suggestions[0]);
    const std::string command = shell_command(words);
    std::erase_if(finding.remedies, [&](const Remedy& other) { return other.command == command; });
    finding.remedies.insert(
        finding.remedies.begin(),
        remedy::install_suggestion(suggestions).run(suggestions.size() == 1 ? command : ""));
    finding.severity = Severity::Warning;
    finding.is_optional = true;
    finding.add(fact::suggestion_may_hold(suggestions));
    return false;
  }

  const PackageTree& files_;
  const Installation& installation_;
  const TargetSystem& system_;
  std::map<const NamedPackage*, AbsentDependencies> absent_;
  std::set<std::string> missing_;
  Strings programs_;
  std::set<std::pair<std::string, std::string>> missing_in_programs_;
};

}  // namespace

void assume_absent_dependencies(const OpenPackage& package, const TargetSystem& system, Report& report) {
  Assumer assumer(package, system, report.targets);
  for (Target& target : std::exchange(report.targets, {})) {
    const bool had_errors = has_error(target.findings);
    bool is_in_doubt = false;
    for (Finding& finding : std::exchange(target.findings, {})) {
      if (assumer.reconsider(finding)) {
        is_in_doubt = true;
      } else {
        target.findings.push_back(std::move(finding));
      }
    }
    if (had_errors && !has_error(target.findings) && !has(target.findings, true, &Finding::is_optional))
      target.verdict = Verdict::Loads;
    if (!is_in_doubt || has_error(target.findings)) report.targets.push_back(std::move(target));
  }
  if (assumer.doubtful_needs.empty()) return;
  report.problems.push_back(
      format("{}: not examined in full: {} may come from a dependency that is not here ({}); name its "
             "package too, install it, or "
             "name a system that has it with --root",
             package.archive, list_of(assumer.doubtful_needs), list_of(assumer.doubtful_dependencies)));
}

}  // namespace ldwhy
