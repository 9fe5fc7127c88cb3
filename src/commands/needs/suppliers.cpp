#include "commands/needs/parts.hpp"
#include "knowledge/distributions.hpp"
#include "knowledge/library_names.hpp"
#include "knowledge/system_libraries.hpp"
#include "support/paths.hpp"

// Which libraries the files bring along. No loader is asked, for that would look at this machine.
namespace ldwhy {
namespace {

using Kind = Shipment::Kind;

Strings system_folders_for(const ShippedPart& part) {
  const std::string folders = replace_all(kSystemLibraryFolders, "@", triplet_of(part.binary->machine()));
  const auto names = tokens(folders, ":");
  return {names.begin(), names.end()};
}

bool has_own_prefix(const ShippedPart& part, PythonEnvironment::Kind kind) {
  return part.environment && part.environment->kind == kind;
}

// Whether the file at `path` would go to another machine along with `part`.
bool travels_with(const ShippedPart& part, const std::string& path, bool is_by_origin) {
  if (part.shipment->kind != Kind::Files) return true;
  const FileTree& files = part.system().files;
  const std::string real = files.canonical(path);
  const bool is_in_prefix = (has_own_prefix(part, PythonEnvironment::Kind::Venv) ||
                             has_own_prefix(part, PythonEnvironment::Kind::Conda)) &&
                            is_within(real, part.environment->prefix);
  if (is_in_prefix || (!part.shipment->folder.empty() && is_within(real, part.shipment->folder))) return true;
  return is_by_origin && !has(system_folders_for(part), directory_of(real));
}

// Any machine may have one of this name, so a copy among the files is not the one that is meant.
bool may_come_with_system(std::string_view name) {
  return !is_cuda_library(name) && (is_common_system_library(name) || is_packaged_by_debian(name));
}

// A wheel's private copy has a name that no system's has.
bool is_system_runtime(std::string_view name) { return is_toolchain_runtime(name) && !has_hashed_name(name); }

class Search {
 public:
  explicit Search(PartList& parts) : parts_(parts) {}

  void run() {
    // Run paths come first, since the other ways go by who loads whom.
    for (size_t next = 0; next < parts_.all.size();) {
      std::vector<std::pair<ShippedPart*, std::string_view>> open;
      for (; next < parts_.all.size(); ++next) {
        ShippedPart& part = parts_.all[next];
        if (part.binary->is_for_windows()) continue;
        by_name_[base_name(part.path)].push_back(&part);
        if (!part.binary->own_name().empty()) add_once(by_name_[part.binary->own_name()], &part);
        for (const std::string_view name : part.binary->needs()) {
          if (!link(part, by_run_path(part, part, name)) && !has(part.marks.auxiliaries, name))
            open.emplace_back(&part, name);
        }
      }
      std::erase_if(open, [&](const auto& need) {
        return !is_system_runtime(need.second) && link(*need.first, by_name(*need.first, need.second));
      });
      // Each that is found gives its supplier another loader.
      const auto is_found = [&](const auto& need) {
        return link(*need.first, by_other_ways(*need.first, need.second));
      };
      while (std::erase_if(open, is_found) > 0) continue;
      for (const auto& [part, name] : open) add_once(part->outside, name);
    }
  }

 private:
  static bool link(const ShippedPart& user, ShippedPart* supplier) {
    if (supplier) add_once(supplier->users, &user);
    return supplier != nullptr;
  }

  ShippedPart* take(const ShippedPart& user, const std::string& path, bool is_by_origin) {
    const Binary* binary = user.system().open(path).or_empty();
    if (!binary || !suits(user, *binary) || !travels_with(user, path, is_by_origin)) return nullptr;
    if (ShippedPart* known = parts_.find(binary)) return known;
    const FileTree& files = user.system().files;
    return parts_.add(*user.shipment,
                      {join_path(files.real_folder_of(path), base_name(path)), files.shown(path)});
  }

  static bool suits(const ShippedPart& user, const Binary& library) {
    const auto libc = linked_libc(library);
    return library.machine() == user.binary->machine() && !library.is_for_windows() &&
           (!libc || !user.marks.libc || libc == user.marks.libc);
  }

  // The C library is loaded before any run path is looked at.
  static bool may_be_carried(const ShippedPart& user, std::string_view name) {
    return !is_part_of_c_library(name) || user.shipment->kind == Kind::Root;
  }

  ShippedPart* by_run_path(const ShippedPart& user, const ShippedPart& holder, std::string_view name) {
    if (!may_be_carried(user, name)) return nullptr;
    const std::string home = holder.system().files.real_folder_of(holder.path);
    const auto at = [&](std::string_view entry, std::string_view file) -> ShippedPart* {
      const std::string folder = replace_all(replace_all(entry, "${ORIGIN}", home), "$ORIGIN", home);
      if (!is_absolute(folder)) return nullptr;
      return take(user, file.empty() ? folder : join_path(folder, file), starts_at_origin(entry));
    };
    if (has_slash(name)) return at(name, "");
    for (const std::string_view entry : holder.binary->search_folders()) {
      if (ShippedPart* supplier = at(entry, name)) return supplier;
    }
    return nullptr;
  }

  // A package opens its own libraries and those of its requirements first, and a launcher sets the path.
  ShippedPart* by_name(const ShippedPart& user, std::string_view name) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) return nullptr;
    const auto merit = [&](const ShippedPart* other) {
      if (other == &user || !suits(user, *other->binary) || is_link_time_stub(other->path)) return 0;
      const bool is_beside = other->shipment == user.shipment;
      const bool is_required =
          user.owner && other->owner && user.owner->required.contains(other->owner->name);
      if (user.shipment->kind == Kind::Root) return is_beside ? 1 : 0;
      if (is_system_runtime(name)) return is_required && !other->users.empty() ? 1 : 0;
      if (user.owner == other->owner &&
          (is_beside || (user.shipment->kind == Kind::Files && other->shipment->kind == Kind::Files)))
        return is_beside ? 4 : 3;
      return is_required ? 2 : may_come_with_system(name) ? 0 : 1;
    };
    ShippedPart* best = *std::ranges::max_element(found->second, {}, merit);
    return merit(best) > 0 ? best : nullptr;
  }

  ShippedPart* by_loaders(const ShippedPart& user, std::string_view name) {
    for (const ShippedPart* loader : with_users(user)) {
      const bool is_shared = loader->marks.shares_run_paths && user.marks.shares_run_paths;
      if (loader == &user || loader->shipment->checker != user.shipment->checker ||
          !(is_shared || loader->binary->depends_on(name)))
        continue;
      if (ShippedPart* supplier = by_run_path(user, *loader, name)) return supplier;
    }
    return nullptr;
  }

  ShippedPart* by_folders(const ShippedPart& user, std::string_view name) {
    Strings folders = user.shipment->kind == Kind::SystemPackage || user.shipment->kind == Kind::Root
                          ? system_folders_for(user)
                          : Strings();
    // What an AppImage's launcher sets.
    if (user.shipment->kind == Kind::Package) {
      for (const std::string_view folder :
           tokens(user.system().settings.variables.get("LD_LIBRARY_PATH"), ":"))
        folders.emplace_back(folder);
    }
    // conda's Python passes its run path on to every module.
    if (has_own_prefix(user, PythonEnvironment::Kind::Conda) && user.marks.shares_run_paths &&
        !user.binary->is_program())
      folders.push_back(join_path(user.environment->prefix, "lib"));
    for (const std::string& folder : folders) {
      if (ShippedPart* supplier = take(user, join_path(folder, name), false)) return supplier;
    }
    return nullptr;
  }

  // For a file that was named without the rest of its environment.
  ShippedPart* by_requirements(const ShippedPart& user, std::string_view name) {
    if (!user.owner || is_system_runtime(name)) return nullptr;
    const InstalledPackages& installed = *user.owner->installed;
    for (const Package* package : installed.with_requirements(*user.owner->package)) {
      for (const std::string& path : installed.libraries_of(*package)) {
        if (base_name(path) != name || is_link_time_stub(path)) continue;
        if (ShippedPart* supplier = take(user, path, true)) return supplier;
      }
    }
    return nullptr;
  }

  ShippedPart* by_other_ways(const ShippedPart& user, std::string_view name) {
    if (!may_be_carried(user, name)) return nullptr;
    if (ShippedPart* supplier = by_folders(user, name)) return supplier;
    if (ShippedPart* supplier = by_loaders(user, name)) return supplier;
    if (ShippedPart* supplier = by_name(user, name)) return supplier;
    return by_requirements(user, name);
  }

  PartList& parts_;
  std::unordered_map<std::string_view, std::vector<ShippedPart*>> by_name_;
};

}  // namespace

void find_suppliers(PartList& parts) { Search(parts).run(); }

}  // namespace ldwhy
