#include "diagnose/copy_choice.hpp"

#include "findings/facts/libraries.hpp"
#include "python/environment.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

// How many last parts two paths share: /build/release/libf.so speaks for release/libf.so.
ptrdiff_t shared_tail(std::string_view one, std::string_view other) {
  const auto ones = tokens(one, "/");
  const auto others = tokens(other, "/");
  return std::mismatch(ones.rbegin(), ones.rend(), others.rbegin(), others.rend()).first - ones.rbegin();
}

auto merit(const Scene& scene, std::string_view wanted, const Source& copy) {
  const std::string folder = scene.root(std::string(directory_of(copy.path)));
  // The innermost counts, so that one copy can be named within a tree that holds several.
  size_t named_tree = 0;
  for (const std::string& tree : scene.inventory.search_trees) {
    const std::string real = scene.root(tree);
    if (folder == real || is_within(folder, real)) named_tree = std::max(named_tree, real.size());
  }
  const LoadedObject* user = scene.user.object;
  const bool is_in_run_path = user && std::ranges::any_of(user->run_path, [&](const PathEntry& entry) {
                                return scene.root(entry.folder) == folder;
                              });
  return std::tuple(named_tree, shared_tail(wanted, copy.path), is_in_run_path, -static_cast<int>(copy.zone),
                    user && folder == scene.root(user->origin),
                    other_python_package(scene.files, scene.user.path, copy.path).empty(),
                    !contains(folder, "/glibc-hwcaps/"));
}

}  // namespace

Sources likeliest_copies(const Scene& scene, std::string_view wanted, const Sources& copies) {
  Sources best;
  for (const Source& copy : copies) {
    const auto order = best.empty() ? std::strong_ordering::greater
                                    : merit(scene, wanted, copy) <=> merit(scene, wanted, best[0]);
    if (order > 0) best.clear();
    const auto is_twin = [&](const Source& other) { return other.binary->bytes() == copy.binary->bytes(); };
    if (order >= 0 && std::ranges::none_of(best, is_twin)) best.push_back(copy);
  }
  return best;
}

void leave_choice_open(const Inquiry& inquiry, Finding& finding, std::string_view wanted,
                       const Sources& copies) {
  Facts shown;
  NameSet folders;
  for (const Source& copy : copies) {
    shown.push_back(fact::described(inquiry.describe(copy.path)));
    folders.insert(directory_of(copy.path));
  }
  finding.add(fact::copies_differ(shown));
  finding.objection = fact::copy_in_doubt(wanted);
  finding.add(folders.size() == 1 ? remedy::link_meant_copy(wanted) : remedy::name_meant_copy());
  finding.sought.push_back({std::string(base_name(wanted)), ""});
}

Sources sources_of(const NearbyFiles& files) {
  Sources sources;
  for (const NearbyFile& file : files)
    sources.push_back({*file.path, file.binary, Standing::Nearby, file.zone});
  return sources;
}

}  // namespace ldwhy
