#pragma once

#include "inventory/inventory.hpp"
#include "inventory/pkg_config.hpp"
#include "loader/process.hpp"

namespace ldwhy {

// How a place relates to the file under judgement, nearest first.
enum class Zone : uint8_t {
  Own,        // Its own package, prefix, build tree or environment, and the trees of --search.
  Searched,   // The other folders that the loader or the linker uses.
  Elsewhere,  // Usual places that it does not look in.
};

struct NearbyFile {
  const std::string* path = nullptr;
  const Binary* binary = nullptr;
  Zone zone = Zone::Own;
};
using NearbyFiles = std::vector<NearbyFile>;

// A folder where unrelated projects lie side by side.
bool is_common_ground(const std::string& folder, const TargetSystem& system);
// For Windows' files also a drive, the system's folders and a home folder. On Linux those names are anyone's.
bool is_common_ground_on_windows(const std::string& folder, const TargetSystem& system);

// The places that are looked in to explain the failures of one process, link or log. For one thread.
class Surroundings {
 public:
  using List = Strings FolderIndex::*;
  static constexpr size_t kNearDepth = 3;  // Below a file's own folder.

  // It starts with the trees of --search.
  Surroundings(const Inventory& inventory, std::string machine, std::function<bool(const NearbyFile&)> suits);
  // `process` has a loader, and `homes` are the folders of the files under judgement.
  Surroundings(const Inventory& inventory, const Process& process, const Strings& homes);

  Strings pc_folders;  // Beside pkg-config's own, and those in the own zone.
  void add(const std::string& folder, size_t depth, Zone zone);

  bool could_use(const NearbyFile& file) const { return file.binary && suits_(file); }
  // Each shared library that could be used, once, nearest first.
  const NearbyFiles& libraries() const;
  // The start of that list, and those in it that export any of the names. In a scan the whole is too long to
  // go through for every file.
  NearbyFiles nearest_libraries(size_t count) const;
  NearbyFiles defining(HashedNames names) const;
  // Every library or archive whose name starts so, whether or not it could be used; the binary may be null.
  NearbyFiles starting_with(std::string_view prefix) const;
  // Those that could be used, other than link-time stubs.
  NearbyFiles named(std::string_view name) const;
  // A symlink of that name that leads nowhere, in a folder that is searched. Empty if there is none.
  std::string broken_link(std::string_view name) const;
  // The last resort: those anywhere in a folder that is being scanned, and holds the file under judgement.
  NearbyFiles named_in_scanned_trees(std::string_view name) const;
  // Not yet opened.
  NearbyFiles listed(List list, Zone farthest) const;
  PkgConfig& pkg_config() const;

 private:
  class LibraryList;

  bool is_common(const std::string& folder) const;
  void add_home(const std::string& home);
  void add_places_of(const Process& process);
  void add_windows_places(const Process& process, const Strings& homes);

  const Inventory& inventory_;
  std::string machine_;
  bool is_for_windows_ = false;
  std::function<bool(const NearbyFile&)> suits_;
  std::vector<std::pair<const FolderIndex*, Zone>> places_;
  Strings scanned_trees_;
  mutable std::optional<NearbyFiles> libraries_;
  mutable std::optional<PkgConfig> pkg_config_;
};

}  // namespace ldwhy
