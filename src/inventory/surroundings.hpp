#pragma once

#include "inventory/inventory.hpp"
#include "loader/process.hpp"

namespace ldwhy {

// How a place relates to the file under judgement, nearest first.
enum class Zone : uint8_t {
  Own,        // Its own package, prefix or environment, and the trees of --search.
  Loader,     // The folders that the loader uses in this process.
  Elsewhere,  // Usual places that the loader does not look in.
};

struct NearbyLibrary {
  const std::string* path = nullptr;
  const Binary* binary = nullptr;
  Zone zone = Zone::Own;
};

// A folder where unrelated projects lie side by side.
bool is_common_ground(const std::string& folder, const TargetSystem& system);

// The places that are looked in to explain the failures of one process.
class Surroundings {
 public:
  // `process` has a loader, and `subject` is the path of the file under judgement.
  Surroundings(const Inventory& inventory, const Process& process, const std::string& subject);

  // Each file that this process could load, once, nearest first.
  const std::vector<NearbyLibrary>& libraries() const;
  // Every path whose file name starts so, whether or not it could be loaded; the binary may be null.
  std::vector<NearbyLibrary> files_starting_with(std::string_view prefix) const;
  std::vector<NearbyLibrary> loadable_files_named(std::string_view name) const;
  bool could_load(const Binary* binary) const { return binary && process_.could_load(*binary); }

  std::vector<std::string> archives(Zone farthest) const { return collect(&FolderIndex::archives, farthest); }
  std::vector<std::string> own_objects() const { return collect(&FolderIndex::objects, Zone::Own); }
  std::vector<std::string> own_cmake_files() const { return collect(&FolderIndex::cmake_files, Zone::Own); }
  // In pkg-config's order, and then those that it would not find.
  std::vector<std::string> pc_files() const;

 private:
  struct Place {
    const FolderIndex* index;
    Zone zone;
  };
  void add(const std::string& folder, size_t depth, Zone zone);
  void add_own_places(const std::string& subject);
  void add_loader_places();
  void add_usual_places();
  std::vector<std::string> collect(std::vector<std::string> FolderIndex::* list, Zone farthest) const;

  const Inventory& inventory_;
  const Process& process_;
  std::vector<Place> places_;
  Lazy<std::vector<NearbyLibrary>> libraries_;
};

}  // namespace ldwhy
