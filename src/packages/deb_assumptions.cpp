#include "packages/deb_assumptions.hpp"

#include <set>
#include <utility>

#include "inventory/library_names.hpp"
#include "inventory/package_contents.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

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

class Assumer {
 public:
  Assumer(const OpenPackage& package, const std::vector<Target>& targets) : package_(package) {
    for (const Target& target : targets) {
      for (const Finding& finding : target.findings) {
        if (!lacks_library(finding)) continue;
        missing_.insert(finding.missing);
        if (!is_shared_library_name(base_name(target.path))) missing_in_programs_.insert(finding.missing);
      }
    }
  }

  void reconsider(Finding& finding) {
    if (lacks_library(finding)) {
      reconsider_library(finding);
    } else if (lacks_host(finding)) {
      std::vector<std::string> hosts = package_.absent.required;
      std::erase_if(hosts, [&](const std::string& name) {
        // Or the host is in this package, and brings the libraries that it lacks here.
        const auto is_its_library = [&](const std::string& soname) { return is_named_after(name, soname); };
        return name.starts_with("lib") ? std::ranges::none_of(missing_in_programs_, is_its_library)
                                       : !may_hold_code(name);
      });
      if (hosts.empty()) return;
      const std::string what = format("the symbols that {} leaves open are", base_name(finding.object));
      assume(finding, Confidence::Likely, what, hosts);
    }
  }

  std::vector<std::string> doubtful_libraries;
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
  bool lacks_host(const Finding& finding) const {
    const std::string_view folder = base_name(directory_of(finding.object));
    const bool is_public = folder.starts_with("lib") ? folder.size() <= 5 : contains(folder, "-linux-");
    const auto names_member = [&](const std::string& line) {
      return line.starts_with(package_.archive + '/');
    };
    const bool needs_fellow =
        finding.cause == Cause::Underlinked && std::ranges::any_of(finding.evidence, names_member);
    const bool is_unproven = finding.cause == Cause::Unexplained || finding.cause == Cause::NeverDefined ||
                             finding.confidence == Confidence::Likely;
    return is_own_error(finding) && (is_unproven || needs_fellow) && finding.missing.empty() &&
           !finding.symbols.empty() && is_shared_library_name(base_name(finding.object)) && !is_public;
  }

  template <class Predicate>
  std::vector<std::string> absent_where(const Predicate& predicate) const {
    std::vector<std::string> names;
    for (const std::string& name : package_.absent.required) {
      if (may_hold_code(name) && !name.ends_with("-common") && predicate(name)) add_once(names, name);
    }
    return names;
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
    if (!unclaimed.empty()) {
      add_once(doubtful_libraries, soname);
      for (const std::string& name : unclaimed) add_once(doubtful_dependencies, name);
      finding.severity = Severity::Warning;
    }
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
  std::set<std::string> missing_in_programs_;
};

}  // namespace

void assume_absent_dependencies(const OpenPackage& package, Report& report) {
  Assumer assumer(package, report.targets);
  for (Target& target : std::exchange(report.targets, {})) {
    const auto errors = [&] {
      return std::ranges::count(target.findings, Severity::Error, &Finding::severity);
    };
    const bool had_errors = errors() > 0;
    for (Finding& finding : target.findings) assumer.reconsider(finding);
    const bool is_in_doubt =
        std::erase_if(target.findings, [&](const Finding& finding) {
          return finding.severity == Severity::Warning && has(assumer.doubtful_libraries, finding.missing);
        }) > 0;
    if (had_errors && errors() == 0) target.verdict = Verdict::Loads;
    if (!is_in_doubt || errors() > 0) report.targets.push_back(std::move(target));
  }
  if (assumer.doubtful_libraries.empty()) return;
  report.problems.push_back(format(
      "{}: not examined in full: {} may come from a dependency that is not here ({}); install them, or "
      "name a system that has them with --root",
      package.archive, list_of(assumer.doubtful_libraries), list_of(assumer.doubtful_dependencies)));
}

}  // namespace ldwhy
