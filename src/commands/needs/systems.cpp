#include "commands/needs/passes.hpp"
#include "diagnose/needed_versions.hpp"
#include "knowledge/distributions.hpp"
#include "knowledge/library_names.hpp"
#include "support/format.hpp"

// The symbol versions that the machine must have, and the distributions that have them.
namespace ldwhy {
namespace {

constexpr std::string_view kPrivate = "GLIBC_PRIVATE";

std::vector<VersionNeed> asked_of_machine(const ShippedPart& part) {
  // glibc's files come as a set, and musl looks at no version.
  if (part.marks.libc == Libc::Musl || is_part_of_c_library(part.path)) return {};
  const auto is_of_machine = [&](std::string_view library) {
    return has(part.outside, library) && requirement_with(part, library).empty();
  };
  std::vector<VersionNeed> needs = newest_versions_needed(*part.binary, is_of_machine);
  for (const VersionNeed& need : part.binary->version_needs()) {
    if (need.name == kPrivate && is_of_machine(need.library) && !has(needs, kPrivate, &VersionNeed::name))
      needs.push_back(need);
  }
  return needs;
}

bool is_from_system(const OutsideLibrary& library) {
  return !library.is_optional && library.source == OutsideLibrary::Source::System;
}

// A system's libraries are there for programs of other packages to be linked to.
bool may_be_opened_late(const ShippedPart& part) {
  return std::ranges::any_of(with_users(part), [](const ShippedPart* user) {
    const bool is_for_linking =
        user->shipment->kind == Shipment::Kind::SystemPackage && contains(user->binary->own_name(), ".so.");
    return user->users.empty() && !user->binary->is_program() && !is_for_linking;
  });
}

SystemFit fit_of(const SystemRelease& system, const PlatformNeeds& needs, bool has_own_libc) {
  SystemFit fit{&system};
  if (needs.libc && !has_own_libc && system.has_musl() != (needs.libc == Libc::Musl)) {
    fit.lacks.emplace_back(system.has_musl() ? "glibc" : "musl");
    return fit;
  }
  for (const VersionDemand& demand : needs.versions) {
    if (system.lacks(demand.version)) fit.lacks.push_back(demand.version);
  }
  if (!needs.stack_askers.empty() && !has_own_libc && !system.has_musl() &&
      !system.lacks(format("GLIBC_2.{}", kFirstToRefuseExecutableStack)))
    fit.lacks.emplace_back(kExecutableStack);
  const Distribution distribution =
      read_os_release(format("ID={}\nVERSION_ID={}\n", system.id, system.release));
  // For any other release the table is only the nearest.
  const bool has_own_table =
      !distribution.is_ubuntu && distribution.table == system.release && !system.has_musl();
  Strings packages;
  for (const OutsideLibrary& library : needs.libraries) {
    // glibc's package requires libgcc's, whatever that is called.
    if (!is_from_system(library) || (library.name == "libgcc_s.so.1" && !system.has_musl())) continue;
    const std::string package = system_package_for(distribution, library.name, needs.machine);
    if (!package.empty()) add_once(packages, package);
    if (package.empty()) (has_own_table ? fit.lacks : fit.unpackaged).push_back(library.name);
  }
  if (packages.empty() || !fit.is_admitted()) return fit;
  fit.install = system_install_words(distribution);
  append(fit.install, packages);
  return fit;
}

}  // namespace

void find_versions(const Parts& parts, PlatformNeeds& needs) {
  std::map<std::string, VersionDemand> by_series;
  const auto raise = [&](std::string_view version, std::string_view library) -> VersionDemand* {
    VersionDemand& demand = by_series[std::string(version == kPrivate ? version : series_or_marker(version))];
    if (demand.version.empty() || is_older_version(demand.version, version))
      demand = {std::string(version), std::string(library)};
    return demand.version == version ? &demand : nullptr;
  };
  std::map<std::string, const Binary*> first_askers;
  for (const ShippedPart* part : parts) {
    for (const VersionNeed& need : asked_of_machine(*part)) {
      VersionDemand* demand = raise(need.name, need.library);
      if (!demand) continue;
      demand->askers.push_back(part->asker);
      first_askers.emplace(need.name, part->binary);
    }
  }
  for (const ShippedPart* part : needs.libc == Libc::Musl ? Parts() : parts) {
    const VersionDemand& declared = part->shipment->declared_glibc;
    VersionDemand* demand = declared.version.empty() ? nullptr : raise(declared.version, declared.library);
    if (demand && demand->askers.empty()) *demand = declared;
  }
  for (auto& [series, demand] : by_series) {
    if (demand.declared.empty())
      demand.symbols = symbols_asking_for(*first_askers.at(demand.version), demand.version);
    needs.versions.push_back(std::move(demand));
  }
}

void find_systems(const Parts& parts, PlatformNeeds& needs) {
  if (needs.is_windows) return;
  const bool has_own_libc = std::ranges::all_of(
      parts, [](const ShippedPart* part) { return part->shipment->kind == Shipment::Kind::Root; });
  for (const ShippedPart* part : needs.libc == Libc::Musl ? Parts() : parts) {
    if (part->marks.wants_executable_stack && may_be_opened_late(*part))
      needs.stack_askers.push_back(part->asker);
  }
  for (const SystemRelease& system : system_releases()) {
    if (has(tokens(system.machines), needs.machine))
      needs.systems.push_back(fit_of(system, needs, has_own_libc));
  }
}

}  // namespace ldwhy
