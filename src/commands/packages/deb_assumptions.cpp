#include <set>

#include "commands/packages/deb.hpp"
#include "diagnose/hosts/knowledge.hpp"
#include "findings/facts/packages.hpp"
#include "knowledge/distributions.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/plugin_hosts.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "symbols/cxx_names.hpp"

namespace ldwhy {
namespace {

std::string letters_and_digits(std::string_view text) {
  std::string kept = lowercase(text);
  std::erase_if(kept, [](char c) { return !is_lower(c) && !is_digit(c); });
  return kept;
}

// Debian names a library's package after its soname: libfoo.so.2 is in libfoo2 or libfoo2t64, and
// libfoo-1.so.0 in libfoo-1-0 or libfoo1.
bool is_package_of(std::string_view package, std::string_view soname) {
  const std::string name = letters_and_digits(package);
  const auto starts_with = [&](const std::string& wanted) {
    return name.starts_with(wanted) && !(is_digit(wanted.back()) && is_digit(name[wanted.size()]));
  };
  const std::string whole = letters_and_digits(replace_all(soname, ".so", ""));
  const std::string stem = "lib" + letters_and_digits(link_name(soname));
  if (whole.empty()) return false;
  return starts_with(whole) || (name == whole + '0' && package.ends_with("-0")) ||
         (is_digit(stem.back()) && name == stem);
}

bool is_for_another_major(std::string_view package, std::string_view soname) {
  const std::string name = letters_and_digits(package);
  const std::string stem = "lib" + letters_and_digits(link_name(soname));
  return name.starts_with(stem) && parse_number(name.substr(stem.size())) && !is_package_of(package, soname);
}

// The php of php8.2-common and phpapi-20220829, and the xorg of xserver-xorg-core. An add-on keeps its own
// word.
std::string product_of(std::string_view name) {
  constexpr std::string_view kParts =
      "abi api backend backends base bin cli common core curses daemon dev extensions gtk headless input mod "
      "modules nox plugin plugins qt runtime server video x xserver";
  const std::string lower = lowercase(name);
  std::string product;
  for (std::string_view word : tokens(lower, "-_.+")) {
    word = word.substr(0, word.find_first_of(kDigits));
    if (!matches_any_glob(kParts, word))
      product += word.ends_with("api") ? word.substr(0, word.size() - 3) : word;
  }
  const auto host = std::ranges::find(kPluginHosts, product, &PluginHost::older_name);
  return product.empty() || host == kPluginHosts.end() ? product : std::string(host->program);
}

class Assumer {
 public:
  Assumer(const OpenPackage& package, const std::vector<Target>& targets) : package_(package) {
    for (const Target& target : targets) {
      const bool is_program = !contains(base_name(target.path), ".so");
      if (is_program) programs_.push_back(target.path);
      for (const Finding& finding : target.findings) {
        if (!lacks_library(finding)) continue;
        missing_.insert(finding.missing);
        if (is_program) missing_in_programs_.emplace(target.path, finding.missing);
      }
    }
  }

  // Returns whether it is in doubt, and so no finding at all.
  bool reconsider(Finding& finding) {
    const auto& outdated = package_.absent.owners_of_outdated_files;
    if (const auto owner = outdated.find(finding.missing); owner != outdated.end())
      return assume(finding, Confidence::Likely, {owner->second});
    if (lacks_library(finding)) return reconsider_library(finding);
    return is_of_plugin(finding) && reconsider_symbols(finding);
  }

  Strings doubtful_needs;
  Strings doubtful_dependencies;

 private:
  bool is_own_error(const Finding& finding) const {
    return finding.severity == Severity::Error && is_within(finding.object, package_.archive);
  }

  // One that the package holds itself is merely misplaced, and no dependency would help.
  bool lacks_library(const Finding& finding) const {
    const auto is_it = [&](const std::string& member) {
      return base_name(member).starts_with(finding.missing);
    };
    return is_own_error(finding) && is_shared_library_name(finding.missing) && !has_slash(finding.missing) &&
           std::ranges::none_of(package_.members, is_it);
  }

  // A plugin lies in a folder of its host's, where a library for all lies in one of the loader's.
  bool is_of_plugin(const Finding& finding) const {
    if (!is_own_error(finding) || !finding.missing.empty() || finding.symbols.empty()) return false;
    const std::string path = package_.files->from_user_path(finding.object);
    return contains(base_name(path), ".so") &&
           (!private_folders_above(*package_.files, path).empty() || !contains(directory_of(path), "/lib"));
  }

  template <class Predicate>
  Strings absent_where(const Predicate& predicate) const {
    Strings names;
    for (const std::string& name : package_.absent.required) {
      if (!holds_no_code(name) && !name.ends_with("-common") && predicate(name)) add_once(names, name);
    }
    return names;
  }

  bool lies_in_folder_of(const std::string& plugin, std::string_view name) const {
    const std::string product = product_of(name);
    const auto folders = tokens(directory_of(plugin).substr(package_.archive.size()), "/");
    return !product.empty() && std::ranges::any_of(folders, [&](std::string_view folder) {
      return product_of(folder) == product;
    });
  }

  // One of the package's own, which the plugin's place points to.
  bool is_host(const std::string& program, const std::string& plugin) const {
    const std::string_view home = directory_of(program);
    return lies_in_folder_of(plugin, base_name(program)) || is_within(plugin, home) ||
           (is_within(plugin, directory_of(home)) && !directory_of(home).ends_with("/usr") &&
            directory_of(home) != package_.archive);
  }

  bool is_tied_to(const Finding& finding, const std::string& dependency) const {
    // The plugin gets the libraries of its host.
    if (dependency.starts_with("lib")) {
      return std::ranges::any_of(missing_in_programs_, [&](const auto& lack) {
        return is_host(lack.first, finding.object) && is_package_of(dependency, lack.second);
      });
    }
    const auto is_its_host = [&](const std::string& program) { return is_host(program, finding.object); };
    if (lies_in_folder_of(finding.object, dependency) && std::ranges::none_of(programs_, is_its_host))
      return true;
    // A tool is often named after the very library that was left off the link.
    return finding.cause != Cause::Underlinked &&
           std::ranges::all_of(finding.symbols, [&](const SymbolName& symbol) {
             const std::string family = lowercase(name_family(symbol.name));
             return !family.empty() &&
                    (has(tokens(dependency, "-"), family) || product_of(dependency) == family);
           });
  }

  Strings absent_hosts_of(const Finding& finding) const {
    Strings hosts = package_.absent.required;
    append(hosts, package_.absent.optional);
    std::erase_if(hosts,
                  [&](const std::string& name) { return holds_no_code(name) || !is_tied_to(finding, name); });
    return hosts;
  }

  bool reconsider_symbols(Finding& finding) {
    const bool is_underlinked = finding.cause == Cause::Underlinked;
    const bool is_unproven = finding.cause == Cause::Unexplained || finding.cause == Cause::NeverDefined ||
                             finding.confidence == Confidence::Likely;
    const auto is_member = [&](const std::string& path) { return package_.files->is_own(path); };
    const bool lacks_host =
        is_unproven || (is_underlinked && std::ranges::any_of(finding.providers, is_member));
    const Strings hosts = absent_hosts_of(finding);
    if (lacks_host && !hosts.empty()) return assume(finding, Confidence::Likely, hosts);
    const std::string need = format("the symbols that {} leaves open", base_name(finding.object));
    // Its host may be linked to the library that defines them, as PHP is to PCRE.
    if (is_underlinked) return doubt(need, hosts);
    // A host need not be named as its folder is.
    return lacks_host &&
           doubt(need, absent_where([](const std::string& name) { return !name.starts_with("lib"); }));
  }

  bool doubt(const std::string& need, const Strings& dependencies) {
    if (!dependencies.empty()) add_once(doubtful_needs, need);
    for (const std::string& name : dependencies) add_once(doubtful_dependencies, name);
    return !dependencies.empty();
  }

  bool reconsider_library(Finding& finding) {
    const std::string soname = finding.missing;
    for (const auto* names : {&package_.absent.required, &package_.absent.optional}) {
      for (const std::string& name : *names) {
        if (is_package_of(name, soname)) return assume(finding, Confidence::Proven, {name});
      }
    }
    const Strings known =
        absent_where([&](const std::string& name) { return is_debian_package_for(name, soname); });
    if (!known.empty()) return assume(finding, Confidence::Likely, known);
    const auto possible =
        absent_where([&](const std::string& name) { return !is_for_another_major(name, soname); });
    Strings akin = possible;
    std::erase_if(akin, [&](const std::string& name) { return !brings_library(false, name, soname); });
    if (!akin.empty()) return assume(finding, Confidence::Likely, akin);
    Strings unclaimed = possible;
    for (const std::string& other : missing_)
      std::erase_if(unclaimed, [&](const std::string& name) { return is_package_of(name, other); });
    // Debian's packages hold libraries of any name, so the lack of evidence proves no fault.
    if (doubt(soname, unclaimed)) return true;
    if (!possible.empty()) finding.confidence = Confidence::Likely;
    finding.add(fact::no_dependency_is_tied(possible));
    finding.remedies.insert(finding.remedies.begin(), remedy::add_to_depends(soname));
    return false;
  }

  // That leaves no doubt.
  static bool assume(Finding& finding, Confidence confidence, const Strings& dependencies) {
    const std::string_view plugin = finding.missing.empty() ? base_name(finding.object) : "";
    finding = assumption_note(fact::comes_from_dependency(finding.missing, plugin, dependencies));
    finding.confidence = confidence;
    return false;
  }

  const OpenPackage& package_;
  std::set<std::string> missing_;
  Strings programs_;
  std::set<std::pair<std::string, std::string>> missing_in_programs_;
};

}  // namespace

void assume_absent_dependencies(const OpenPackage& package, Report& report) {
  Assumer assumer(package, report.targets);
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
    if (had_errors && !has_error(target.findings)) target.verdict = Verdict::Loads;
    if (!is_in_doubt || has_error(target.findings)) report.targets.push_back(std::move(target));
  }
  if (assumer.doubtful_needs.empty()) return;
  report.problems.push_back(format(
      "{}: not examined in full: {} may come from a dependency that is not here ({}); install them, or "
      "name a system that has them with --root",
      package.archive, list_of(assumer.doubtful_needs), list_of(assumer.doubtful_dependencies)));
}

}  // namespace ldwhy
