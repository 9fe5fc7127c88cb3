#include "commands/needs/passes.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/windows_libraries.hpp"
#include "loader/windows/paths.hpp"
#include "python/windows/layout.hpp"
#include "support/paths.hpp"

// Which DLLs the files bring along, and where the others come from. A new Windows is taken as given.
namespace ldwhy {
namespace {

using Origin = OutsideLibrary::Source;

class DllSuppliers {
 public:
  explicit DllSuppliers(PartList& parts) : parts_(parts) {}

  void run() {
    for (size_t next = 0; next < parts_.all.size();) {
      const size_t end = parts_.all.size();
      for (size_t i = next; i < end; ++i) {
        if (parts_.all[i].binary->is_for_windows())
          by_key_[lowercase(base_name(parts_.all[i].path))].push_back(&parts_.all[i]);
      }
      for (; next < end; ++next) {
        ShippedPart& part = parts_.all[next];
        if (!part.binary->is_for_windows()) continue;
        for (const std::string_view name : part.binary->needs()) settle(part, name, part.outside);
        for (const std::string_view name : part.binary->delayed_needs()) settle(part, name, part.delayed);
      }
    }
  }

 private:
  void settle(ShippedPart& user, std::string_view name, Strings& outside) {
    const std::string key = dll_key(name);
    if (is_known_dll(key) || is_known_api_set(key)) return;
    ShippedPart* supplier = in_folders(user, key);
    if (!supplier && is_windows_library(key)) return;
    if (!supplier) supplier = by_name(user, key);
    if (!supplier) supplier = by_requirements(user, key);
    if (!supplier) return add_once(outside, key);
    if (&outside == &user.outside) add_once(supplier->users, &user);
  }

  ShippedPart* take(const ShippedPart& user, const std::string& path) {
    const Binary* binary = path.empty() ? nullptr : user.system().open(path).or_empty();
    if (!binary || !binary->fits_with(*user.binary) || !binary->is_for_windows()) return nullptr;
    if (ShippedPart* known = parts_.find(binary)) return known;
    return parts_.add(*user.shipment, {path, user.system().files.shown(path)});
  }

  // conda's prefix has its own runtimes, and goes along whole.
  ShippedPart* in_folders(const ShippedPart& user, const std::string& key) {
    Strings folders{std::string(directory_of(user.path))};
    if (user.environment && user.environment->kind == PythonEnvironment::Kind::Conda)
      append(folders, Strings{user.environment->prefix, join_path(user.environment->prefix, "Library/bin")});
    for (const std::string& folder : folders) {
      if (ShippedPart* supplier = take(user, find_ignoring_case(user.system().files, join_path(folder, key))))
        return supplier;
    }
    return nullptr;
  }

  // A package adds its own folders to the search. Another's copy of a runtime is there only by chance.
  ShippedPart* by_name(const ShippedPart& user, const std::string& key) const {
    const auto found = by_key_.find(key);
    if (found == by_key_.end() || (user.owner && comes_with_python(key))) return nullptr;
    const auto merit = [&](const ShippedPart* other) {
      if (other == &user || !other->binary->fits_with(*user.binary)) return 0;
      if (user.owner == other->owner && other->shipment == user.shipment) return 3;
      if (user.owner && other->owner && user.owner->required.contains(other->owner->name)) return 2;
      return is_of_redistributable(key) ? 0 : 1;
    };
    ShippedPart* best = *std::ranges::max_element(found->second, {}, merit);
    return merit(best) > 0 ? best : nullptr;
  }

  // For a file that was named without the rest of its environment.
  ShippedPart* by_requirements(const ShippedPart& user, const std::string& key) {
    if (!user.owner || comes_with_python(key)) return nullptr;
    const InstalledPackages& installed = *user.owner->installed;
    for (const Package* package : installed.with_requirements(*user.owner->package)) {
      for (const std::string& path : installed.libraries_of(*package)) {
        if (ShippedPart* supplier = lowercase(base_name(path)) == key ? take(user, path) : nullptr)
          return supplier;
      }
    }
    return nullptr;
  }

  PartList& parts_;
  std::unordered_map<std::string, std::vector<ShippedPart*>> by_key_;
};

bool runs_in_python(const ShippedPart& part) {
  return !part.binary->is_program() && std::ranges::any_of(with_users(part), [](const ShippedPart* user) {
    return user->owner || lowercase(user->path).ends_with(".pyd");
  });
}

}  // namespace

void find_dll_suppliers(PartList& parts) { DllSuppliers(parts).run(); }

void find_source_of_dll(const Parts& users, OutsideLibrary& library) {
  const ShippedPart& part = *users[0];
  const DllSource source = source_of_dll(library.name, part.binary->machine());
  const bool is_conda = part.owner && part.owner->package->is_conda();
  const bool is_runtime = source.kind == DllSource::Kind::VisualCpp;
  const std::string& package = is_conda ? source.conda : source.wheel;
  const auto set = [&](Origin origin, const std::string& supplier) {
    library.source = origin;
    library.supplier = supplier;
  };
  if (comes_with_python(library.name) &&
      (!is_runtime ||
       std::ranges::all_of(users, [](const ShippedPart* user) { return runs_in_python(*user); })))
    return set(Origin::Python, "");
  if (is_gpu_driver(library.name)) return set(Origin::Driver, "");
  if (const std::string requirement = requirement_with(part, library.name); !requirement.empty())
    return set(Origin::Requirement, requirement);
  if (part.owner && !package.empty()) return set(is_conda ? Origin::Conda : Origin::Wheel, package);
  if (source.kind == DllSource::Kind::Unknown) return;
  set(Origin::Vendor, source.product);
  library.winget = source.winget;
}

void find_redistributable(const Parts& parts, PlatformNeeds& needs) {
  if (!needs.is_windows) return;
  const auto is_from_it = [&](const std::string& name) {
    const auto library = std::ranges::find(needs.libraries, name, &OutsideLibrary::name);
    return library->source != Origin::Python && is_of_redistributable(name) && contains(name, "140");
  };
  for (const ShippedPart* part : parts) {
    if (std::ranges::none_of(part->outside, is_from_it)) continue;
    // Another maker's linker says nothing of the runtime's release.
    const std::string toolset = part->binary->toolset().starts_with("14.") ? part->binary->toolset() : "14.0";
    const int order = needs.visual_cpp.empty() ? 1 : compare_naturally(toolset, needs.visual_cpp);
    if (order < 0) continue;
    if (order > 0) needs.visual_cpp_askers.clear();
    needs.visual_cpp = toolset;
    needs.visual_cpp_askers.push_back(part->asker);
  }
}

}  // namespace ldwhy
