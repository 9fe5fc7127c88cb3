#include "commands/needs/passes.hpp"
#include "diagnose/installing.hpp"
#include "diagnose/packages/alternatives.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/library_sources.hpp"
#include "knowledge/package_contents.hpp"
#include "knowledge/system_libraries.hpp"
#include "python/modules.hpp"
#include "python/usage.hpp"
#include "support/paths.hpp"

// The libraries from outside: where each comes from, and whether anything but an optional part wants it.
namespace ldwhy {
namespace {

using Origin = OutsideLibrary::Source;

// It reads a package's source only when asked, since that takes longer than all else.
class Necessity {
 public:
  bool is_any_needed(const Parts& parts) {
    const auto is_any_user = [&](const auto& test) {
      return std::ranges::any_of(
          parts, [&](const ShippedPart* part) { return std::ranges::any_of(with_users(*part), test); });
    };
    return is_any_user(is_plainly_wanted) || is_any_user([&](const ShippedPart* user) {
             return usage_of(*user) == Usage::Kind::OnImport || is_unseen(*user->owner);
           });
  }

 private:
  static bool is_plainly_wanted(const ShippedPart* part) {
    return part->is_named || !part->owner || part->binary->is_program();
  }

  // A package of which nothing is seen to be opened is there for the sake of all its files.
  bool is_unseen(const PartOwner& owner) {
    const auto is_entry = [&](const ShippedPart* part) {
      return is_plainly_wanted(part) || !module_name_of(part->system(), part->path).empty() ||
             std::ranges::any_of(part->users, [&](const ShippedPart* user) { return user->owner != &owner; });
    };
    const auto is_mentioned = [&](const ShippedPart* part) {
      return usage_of(*part) != Usage::Kind::Unmentioned;
    };
    const auto [entry, is_new] = unseen_.try_emplace(&owner);
    if (is_new)
      entry->second =
          std::ranges::none_of(owner.parts, is_entry) && std::ranges::none_of(owner.parts, is_mentioned);
    return entry->second;
  }

  Usage::Kind usage_of(const ShippedPart& part) {
    const auto [entry, is_new] = usages_.try_emplace(&part);
    if (is_new) entry->second = look_up(part);
    return entry->second;
  }

  Usage::Kind look_up(const ShippedPart& part) {
    const InstalledPackages& installed = *part.owner->installed;
    const PackageSource& source =
        sources_
            .try_emplace(part.owner, part.system().files, installed.files_of(*part.owner->package),
                         installed.python.module_folders())
            .first->second;
    Usage::Kind usage = source.usage_of(part.path).kind;
    if (const std::string pattern = pattern_of(part.path);
        usage == Usage::Kind::Unmentioned && !pattern.empty())
      usage = source.usage_of_prefix(pattern.substr(0, pattern.size() - 1)).kind;
    const bool is_module =
        usage == Usage::Kind::Unmentioned && !module_name_of(part.system(), part.path).empty();
    return is_module ? Usage::Kind::OnImport : usage;
  }

  std::map<const PartOwner*, PackageSource> sources_;
  std::map<const PartOwner*, bool> unseen_;
  std::map<const ShippedPart*, Usage::Kind> usages_;
};

// libnccl.so.2 tells no release, but the other files of its user's package may.
int cuda_release_around(const ShippedPart& part) {
  int release = cuda_release_used_by(part.binary);
  if (release != 0 || !part.owner) return release;
  for (const ShippedPart* other : part.owner->parts)
    release = std::max(release, cuda_release_used_by(other->binary));
  return release;
}

// `part` is one that the library must be found for.
std::pair<Origin, std::string> source_of(const ShippedPart& part, const std::string& name) {
  if (is_gpu_driver(name)) return {Origin::Driver, ""};
  if (std::string requirement = requirement_with(part, name); !requirement.empty())
    return {Origin::Requirement, requirement};
  const bool is_conda = part.owner && part.owner->package->is_conda();
  if (is_conda || is_cuda_library(name) || !is_packaged_by_debian(name)) {
    const std::string package = (is_conda ? conda_package_with : wheel_with)(name, cuda_release_around(part));
    if (!package.empty()) return {is_conda ? Origin::Conda : Origin::Wheel, package};
  }
  if (const std::string_view product = vendor_product_with(name); !product.empty())
    return {Origin::Vendor, std::string(product)};
  if (name.starts_with("libpython") || name.starts_with("libpypy")) return {Origin::Python, ""};
  const bool is_of_system = is_packaged_by_debian(name) || is_common_system_library(name);
  return {is_of_system ? Origin::System : Origin::Unknown, ""};
}

}  // namespace

std::string requirement_with(const ShippedPart& part, std::string_view library) {
  if (!part.owner || is_part_of_c_library(library) || has_hashed_name(library)) return "";
  const bool is_wheel = part.owner->package->is_wheel();
  if (is_wheel && is_common_system_library(library)) return "";
  for (const Requirement& requirement : part.owner->requirements) {
    // One that is installed would have supplied it.
    const Package* installed = part.owner->installed->find(requirement.name);
    if ((!installed || installed == part.owner->package) &&
        brings_library(is_wheel, requirement.name, library))
      return requirement.name_to_install();
  }
  return "";
}

void find_outside_libraries(const Parts& parts, PlatformNeeds& needs) {
  std::map<std::string, Parts> users;
  for (const ShippedPart* part : parts) {
    for (const std::string& name : part->outside) {
      if (!is_part_of_c_library(name)) users[name].push_back(part);
    }
    for (const std::string& name : part->delayed) add_once(users[name], part);
    const std::string& loader = part->marks.unusual_loader;
    if (!loader.empty() && part->shipment->kind != Shipment::Kind::Root) users[loader].push_back(part);
  }
  Necessity necessity;
  for (auto& [name, wanting] : users) {
    // The machine must have it if any of them gets it from nowhere else.
    std::ranges::stable_partition(wanting, [&, &library = name](const ShippedPart* part) {
      return requirement_with(*part, library).empty();
    });
    OutsideLibrary library{.name = name};
    if (needs.is_windows) {
      find_source_of_dll(wanting, library);
    } else {
      std::tie(library.source, library.supplier) = source_of(*wanting[0], name);
    }
    Parts at_load = wanting;
    std::erase_if(at_load, [&](const ShippedPart* part) { return has(part->delayed, library.name); });
    // Nobody would leave these out for being optional.
    const bool is_given = library.source == Origin::Requirement ||
                          matches_any_glob("stdc++ gcc_s", link_name(name)) ||
                          (needs.is_windows && library.source == Origin::Python);
    library.is_optional = at_load.empty() || (!is_given && !necessity.is_any_needed(at_load));
    for (const ShippedPart* part : wanting) library.askers.push_back(part->asker);
    needs.libraries.push_back(std::move(library));
  }
}

}  // namespace ldwhy
