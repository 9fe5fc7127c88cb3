#include "diagnose/installing.hpp"
#include "diagnose/packages/passes.hpp"
#include "findings/facts/libraries.hpp"
#include "knowledge/system_libraries.hpp"

// An import that lacks five libraries is cured by one command, and not by the first of five.
namespace ldwhy {
namespace {

bool lacks_outside_library(const Finding& finding) {
  return is_error(finding) && finding.package && !finding.is_of_packages &&
         (finding.message.is(fact::not_installed) || finding.message.is(fact::only_other_variant));
}

// The libraries of one package that some installer has.
struct Order {
  std::vector<Finding*> findings;
  Strings from_environment;
  Strings from_system;
};

void join_findings(const Review& review, const Distribution& distribution, const Order& order) {
  const Finding& first = *order.findings[0];
  const Package package = *first.package;
  const Binary& binary = *review.object_of(first);
  const auto of_system = from_system(distribution, order.from_system, binary.machine());
  const auto of_environment = from_environment(review.system, package, &binary, order.from_environment);
  Remedy cure = order.from_environment.empty() ? *of_system : *of_environment;
  if (!order.from_environment.empty() && !order.from_system.empty())
    cure.command += " && " + of_system->command;
  Strings libraries = order.from_environment;
  append(libraries, order.from_system);
  if (libraries.size() == 1) {
    for (Finding* finding : order.findings) {
      std::erase(finding->remedies, cure);
      finding->remedies.insert(finding->remedies.begin(), cure);
    }
    return;
  }
  // Of what was advised for each library alone, only another build of the package does for all.
  Remedies remedies{cure};
  for (const Finding* finding : order.findings) {
    for (const Remedy& other : finding->remedies) {
      if (other.advice.is(remedy::install_lighter_build)) add_once(remedies, other);
    }
  }
  if (std::ranges::all_of(libraries, is_cuda_library))
    remedies.push_back(remedy::use_cpu_build({first.object, package}));
  for (Finding* finding : order.findings) {
    finding->remedies = remedies;
    finding->cause = Cause::NotInstalled;
    finding->message = fact::needs_system_libraries({finding->object, package}, libraries);
    finding->root = package.manifest + " libraries";
  }
}

}  // namespace

void join_outside_libraries(Review& review) {
  std::map<std::string, Order> orders;
  std::optional<Distribution> distribution;
  for (Target* target : review.targets) {
    for (Finding& finding : target->findings) {
      const Binary* binary = lacks_outside_library(finding) ? review.object_of(finding) : nullptr;
      if (!binary || binary->is_for_windows()) continue;
      if (!distribution) distribution = distribution_of(review.files);
      const bool has_system = from_system(*distribution, {finding.missing}, binary->machine()).has_value();
      const bool has_own =
          from_environment(review.system, *finding.package, binary, {finding.missing}).has_value();
      // Only conda's packages and NVIDIA's wheels put a library where a package will find it.
      const bool takes_own =
          has_own && (!has_system || finding.package->is_conda() || is_cuda_library(finding.missing));
      const bool is_offered = finding.cause == Cause::OtherVariant
                                  ? distribution->installer == Distribution::Installer::Apt
                                  : finding.remedies[0].advice.is(remedy::install_libraries);
      if (!takes_own && !(has_system && is_offered)) continue;
      Order& order = orders[finding.package->manifest];
      order.findings.push_back(&finding);
      add_once(takes_own ? order.from_environment : order.from_system, finding.missing);
    }
  }
  for (const auto& entry : orders) join_findings(review, *distribution, entry.second);
}

}  // namespace ldwhy
