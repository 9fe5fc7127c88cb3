#include "commands/needs/parts.hpp"

#include "diagnose/hosts/knowledge.hpp"
#include "knowledge/package_contents.hpp"
#include "python/modules.hpp"
#include "support/format.hpp"

namespace ldwhy {

ShippedPart* PartList::find(const Binary* binary) const {
  const auto found = by_binary_.find(binary);
  return found == by_binary_.end() ? nullptr : found->second;
}

ShippedPart* PartList::add(const Shipment& shipment, const ListedFile& file) {
  const TargetSystem& system = shipment.checker->system();
  const auto binary = system.open(file.path);
  if (!binary) {
    add_once(problems, describe_io_error(system.files, file.path, binary.error));
    return nullptr;
  }
  if (ShippedPart* known = find(*binary)) {
    known->is_named |= file.is_named;
    return known;
  }
  if (const std::string obstacle = obstacle_in(**binary); !obstacle.empty()) {
    add_once(problems, format("{}: not examined: {}", file.typed, obstacle));
    return nullptr;
  }
  // A program's $ORIGIN is where it really lies.
  const std::string path = (*binary)->is_program() ? system.files.canonical(file.path) : file.path;
  ShippedPart& part = all.emplace_back(
      ShippedPart{&shipment, path, {file.typed}, file.is_named, *binary, marks_of(**binary)});
  // A small module may be linked to no C library, and still only one's Python looks for its name.
  if (const std::string_view named = ModuleFile(path).c_library(); !part.marks.libc && !named.empty())
    part.marks.libc = named == "musl" ? Libc::Musl : Libc::Glibc;
  part.outside = file.opens;
  by_binary_.emplace(*binary, &part);
  if (const auto& environment = shipment.checker->knowledge().place_of(path).environment)
    part.environment = &*environment;
  if (PartOwner* owner = owner_of(part)) {
    owner->parts.push_back(&part);
    part.owner = owner;
    part.asker.package = owner->package->name;
  }
  return &part;
}

PartOwner* PartList::owner_of(const ShippedPart& part) {
  if (!part.environment) return nullptr;
  const PythonEnvironment& python = *part.environment;
  const Inventory& inventory = part.shipment->checker->inventory();
  const std::string home = python.site_folders.empty() ? python.prefix : python.site_folders[0];
  const InstalledPackages& installed =
      environments_.try_emplace({part.shipment->checker, home}, inventory, python).first->second;
  const Package* package = installed.with_library(part.path);
  if (!package) package = installed.same_as(inventory.owners.of(part.path, false));
  if (!package) return nullptr;

  const auto [entry, is_new] =
      owners_.try_emplace(package, PartOwner{package, &installed, normalised_name(package->name)});
  PartOwner& owner = entry->second;
  if (!is_new) return &owner;
  // By the file's machine, since a package that is not installed has no interpreter to tell it.
  const PythonPlatform platform = platform_of(part.system(), python, part.path);
  for (Requirement& requirement : requirements_of(part.system().files, *package)) {
    if (!requirement.applies(platform)) continue;
    owner.required.insert(requirement.name);
    owner.requirements.push_back(std::move(requirement));
  }
  for (const Package* other : installed.with_requirements(*package)) {
    if (other != package) owner.required.insert(normalised_name(other->name));
  }
  return &owner;
}

Parts with_users(const ShippedPart& part) {
  Parts reached{&part};
  std::set<const ShippedPart*> seen{&part};
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const ShippedPart* user : reached[i]->users) {
      if (seen.insert(user).second) reached.push_back(user);
    }
  }
  return reached;
}

}  // namespace ldwhy
