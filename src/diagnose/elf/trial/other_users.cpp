#include <set>

#include "diagnose/elf/trial/side_effects.hpp"
#include "diagnose/surroundings.hpp"
#include "knowledge/library_names.hpp"
#include "loader/simulate.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

constexpr size_t kMostEntries = 10'000;

struct Neighbour {
  std::string path;
  const Binary* binary;
};

// Breadth-first, so that the bound cuts off what is farthest.
std::vector<Neighbour> files_around(const Inventory& inventory, const Strings& paths) {
  const TargetSystem& system = inventory.system;
  std::deque<std::pair<std::string, size_t>> folders;
  for (const std::string& path : paths) {
    const std::string home(directory_of(path));
    const std::string parent(directory_of(home));
    folders.emplace_back(home, is_common_ground(home, system) ? 0 : 2);
    if (is_common_ground(home, system) || is_common_ground(parent, system)) continue;
    folders.emplace_back(join_path(parent, "bin"), 0);
    folders.emplace_back(parent, 2);
  }
  for (const std::string& tree : inventory.search_trees)
    folders.emplace_back(system.files.canonical(tree), FolderIndex::kWholeTree);

  std::vector<Neighbour> found;
  std::set<std::string> listed;
  for (size_t entries = 0; !folders.empty() && entries < kMostEntries; folders.pop_front()) {
    const auto& [folder, depth] = folders.front();
    if (!listed.insert(folder).second) continue;
    for (const DirectoryEntry& entry : system.files.entries(folder).or_empty()) {
      ++entries;
      const std::string path = join_path(folder, entry.name);
      if (entry.kind == FileKind::Directory && depth > 0) folders.emplace_back(path, depth - 1);
      // Programs rarely have an extension, and there are too many other files to open them all.
      if (entry.kind != FileKind::Regular || entry.name.starts_with('.')) continue;
      if (!is_shared_library_name(entry.name) && contains(entry.name, ".") &&
          !(system.files.status(path).or_empty().mode & kAnyoneRuns))
        continue;
      const Binary* binary = system.open_if(path, has_elf_magic).or_empty();
      if (binary && binary->is_dynamic()) found.push_back({path, binary});
    }
  }
  return found;
}

}  // namespace

std::vector<Witness> other_users_of(const Inventory& inventory, const std::string& library,
                                    const std::string& subject) {
  const Neighbour start{library, &inventory.system.open_named(library)};
  if (start.binary->is_program()) return {};
  const std::vector<Neighbour> neighbours = files_around(inventory, {library, subject});
  std::multimap<std::string_view, const Neighbour*> by_need;
  for (const Neighbour& neighbour : neighbours) {
    for (const std::string_view need : neighbour.binary->needs())
      by_need.emplace(link_name(need), &neighbour);
  }

  std::vector<const Neighbour*> reached{&start};
  std::vector<Witness> witnesses;
  for (size_t i = 0; i < reached.size(); ++i) {
    const Neighbour& file = *reached[i];
    bool is_needed = false;
    for (const std::string_view name : {link_name(file.path), link_name(file.binary->own_name())}) {
      for (auto [user, end] = by_need.equal_range(name); user != end && !file.binary->is_program(); ++user) {
        is_needed = true;
        add_once(reached, user->second);
      }
    }
    if (i == 0 || is_needed || file.path == subject) continue;
    const Scenario scenario = file.binary->is_program()
                                  ? Scenario{.program = file.path, .judges_program = true}
                                  : Scenario{.openings = {{file.path}}};
    if (simulate(inventory.system, scenario)->find_by_binary(*start.binary)) witnesses.push_back({scenario});
  }
  return witnesses;
}

}  // namespace ldwhy
