#include "commands/packages/deb_assumptions.hpp"

#include <set>
#include <utility>

#include "knowledge/library_names.hpp"
#include "knowledge/package_contents.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"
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
bool is_named_after(std::string_view package, std::string_view soname) {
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
  return name.starts_with(stem) && parse_number(name.substr(stem.size())) && !is_named_after(package, soname);
}

bool may_hold_code(std::string_view package) {
  return !package.starts_with("fonts-") && !package.ends_with("-data") && !package.ends_with("-doc");
}

// The php of php8.2-common and phpapi-20220829, and the xorg of xserver-xorg-core. An add-on keeps its own
// word.
std::string product_of(std::string_view name) {
  constexpr std::string_view kParts =
      "abi api backend backends base bin cli common core curses daemon dev extensions gtk headless input mod "
      "modules nox "
      "plugin plugins qt runtime server video x xserver";
  const std::string lower = lowercase(name);
  std::string product;
  for (std::string_view word : tokens(lower, "-_.+")) {
    word = word.substr(0, word.find_first_of(kDigits));
    if (!matches_any_glob(kParts, word))
      product += word.ends_with("api") ? word.substr(0, word.size() - 3) : word;
  }
  // These keep their plugins under an older name.
  return product == "mysql" ? "mariadb" : product == "ldap" ? "slapd" : product;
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

  void reconsider(Finding& finding) {
    const auto& outdated = package_.absent.owners_of_outdated_files;
    if (const auto owner = outdated.find(finding.missing); owner != outdated.end()) {
      assume(finding, Confidence::Likely, finding.missing + " is", {owner->second});
    } else if (lacks_library(finding)) {
      reconsider_library(finding);
    } else if (lacks_host(finding)) {
      reconsider_symbols(finding);
    } else if (is_of_plugin(finding) && finding.cause == Cause::Underlinked) {
      // Its host may be linked to that library, as PHP is to PCRE.
      doubt_symbols(finding, absent_hosts_of(finding));
    }
  }

  std::vector<std::string> doubtful_needs;
  std::vector<std::string> doubtful_dependencies;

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
    const std::string_view path = directory_of(finding.object).substr(package_.archive.size());
    const std::string_view folder = base_name(path);
    const bool is_public = folder.starts_with("lib") ? folder.size() <= 5 && !contains(path, "/lib/")
                                                     : contains(folder, "-linux-");
    return contains(base_name(finding.object), ".so") && !is_public;
  }

  bool lacks_host(const Finding& finding) const {
    const auto names_member = [&](const std::string& line) {
      return line.starts_with(package_.archive + '/');
    };
    const bool needs_fellow =
        finding.cause == Cause::Underlinked && std::ranges::any_of(finding.evidence, names_member);
    const bool is_unproven = finding.cause == Cause::Unexplained || finding.cause == Cause::NeverDefined ||
                             finding.confidence == Confidence::Likely;
    return is_of_plugin(finding) && (is_unproven || needs_fellow);
  }

  template <class Predicate>
  std::vector<std::string> absent_where(const Predicate& predicate) const {
    std::vector<std::string> names;
    for (const std::string& name : package_.absent.required) {
      if (may_hold_code(name) && !name.ends_with("-common") && predicate(name)) add_once(names, name);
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
        return is_host(lack.first, finding.object) && is_named_after(dependency, lack.second);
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

  std::vector<std::string> absent_hosts_of(const Finding& finding) const {
    std::vector<std::string> hosts = package_.absent.required;
    append(hosts, package_.absent.optional);
    std::erase_if(
        hosts, [&](const std::string& name) { return !may_hold_code(name) || !is_tied_to(finding, name); });
    return hosts;
  }

  static std::string open_symbols_of(const Finding& finding) {
    return format("the symbols that {} leaves open", base_name(finding.object));
  }

  void reconsider_symbols(Finding& finding) {
    if (const auto hosts = absent_hosts_of(finding); !hosts.empty())
      return assume(finding, Confidence::Likely, open_symbols_of(finding) + " are", hosts);
    // A host need not be named as its folder is. But a library that defines the symbols is the better
    // evidence.
    if (finding.cause != Cause::Underlinked)
      doubt_symbols(finding, absent_where([](const std::string& name) { return !name.starts_with("lib"); }));
  }

  void doubt_symbols(Finding& finding, const std::vector<std::string>& dependencies) {
    if (dependencies.empty()) return;
    finding.missing = open_symbols_of(finding);
    doubt(finding, dependencies);
  }

  void doubt(Finding& finding, const std::vector<std::string>& dependencies) {
    add_once(doubtful_needs, finding.missing);
    for (const std::string& name : dependencies) add_once(doubtful_dependencies, name);
    finding.severity = Severity::Warning;
  }

  void reconsider_library(Finding& finding) {
    const std::string soname = finding.missing;
    for (const auto* names : {&package_.absent.required, &package_.absent.optional}) {
      for (const std::string& name : *names) {
        if (is_named_after(name, soname)) return assume(finding, Confidence::Proven, soname + " is", {name});
      }
    }
    const auto possible =
        absent_where([&](const std::string& name) { return !is_for_another_major(name, soname); });
    const auto akin = absent_where([&](const std::string& name) {
      return has(possible, name) && brings_library(Package::Manager::Dpkg, name, soname);
    });
    if (!akin.empty()) return assume(finding, Confidence::Likely, soname + " is", akin);
    const auto unclaimed = absent_where([&](const std::string& name) {
      return has(possible, name) && std::ranges::none_of(missing_, [&](const std::string& other) {
               return is_named_after(name, other);
             });
    });
    // Debian's packages hold libraries of any name, so the lack of evidence proves no fault.
    if (!unclaimed.empty()) doubt(finding, unclaimed);
    if (!possible.empty()) finding.confidence = Confidence::Likely;
    finding.evidence.push_back(
        possible.empty()
            ? "No dependency that the package declares and this system lacks would bring it."
            : format("The package also depends on {}, absent here, but nothing ties this library to those.",
                     list_of(possible)));
    finding.fixes.insert(
        finding.fixes.begin(),
        {format("add the package that holds {} to Depends, as dpkg-shlibdeps would", soname)});
  }

  static void assume(Finding& finding, Confidence confidence, const std::string& what,
                     const std::vector<std::string>& dependencies) {
    const std::string message =
        format("{} taken to come from {}{}, which the package declares and this system lacks", what,
               dependencies.size() > 1 ? "one of " : "", list_of(dependencies));
    finding = {.severity = Severity::Note,
               .cause = Cause::Assumption,
               .confidence = confidence,
               .message = message,
               .root = message};
  }

  const OpenPackage& package_;
  std::set<std::string> missing_;
  std::vector<std::string> programs_;
  std::set<std::pair<std::string, std::string>> missing_in_programs_;
};

}  // namespace

void assume_absent_dependencies(const OpenPackage& package, Report& report) {
  Assumer assumer(package, report.targets);
  for (Target& target : std::exchange(report.targets, {})) {
    const bool had_errors = has_error(target.findings);
    for (Finding& finding : target.findings) assumer.reconsider(finding);
    const bool is_in_doubt =
        std::erase_if(target.findings, [&](const Finding& finding) {
          return finding.severity == Severity::Warning && has(assumer.doubtful_needs, finding.missing);
        }) > 0;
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
