#include "diagnose/causes/copy_choice.hpp"

#include "diagnose/edit_advice.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// How many last parts two paths share: /build/release/libf.so speaks for release/libf.so.
ptrdiff_t shared_tail(std::string_view one, std::string_view other) {
  const auto ones = tokens(one, "/");
  const auto others = tokens(other, "/");
  return std::mismatch(ones.rbegin(), ones.rend(), others.rbegin(), others.rend()).first - ones.rbegin();
}

auto standing(const Inquiry& inquiry, const LoadedObject& user, std::string_view wanted,
              const NearbyLibrary& copy) {
  const std::string folder = inquiry.root(std::string(directory_of(*copy.path)));
  // The innermost counts, so that one copy can be named within a tree that holds several.
  size_t named_tree = 0;
  for (const std::string& tree : inquiry.inventory.search_trees) {
    const std::string real = inquiry.root(tree);
    if (folder == real || is_within(folder, real)) named_tree = std::max(named_tree, real.size());
  }
  const bool is_in_run_path = std::ranges::any_of(
      user.run_path, [&](const PathEntry& entry) { return inquiry.root(entry.folder) == folder; });
  return std::tuple(named_tree, shared_tail(wanted, *copy.path), is_in_run_path, -static_cast<int>(copy.zone),
                    folder == inquiry.root(user.origin),
                    other_python_package(inquiry, user, *copy.path).empty(),
                    !contains(folder, "/glibc-hwcaps/"));
}

}  // namespace

std::vector<std::string> likeliest_copies(const Inquiry& inquiry, const LoadedObject& user,
                                          std::string_view wanted, const std::vector<NearbyLibrary>& copies) {
  if (copies.empty()) return {};
  std::vector<decltype(standing(inquiry, user, wanted, copies[0]))> standings;
  for (const NearbyLibrary& copy : copies) standings.push_back(standing(inquiry, user, wanted, copy));
  const auto best = std::ranges::max(standings);
  std::vector<std::string> paths;
  std::vector<std::string_view> contents;
  for (size_t i = 0; i < copies.size(); ++i) {
    const NearbyLibrary& copy = copies[i];
    if (standings[i] != best || has(contents, image_of(copy).bytes())) continue;
    paths.push_back(*copy.path);
    contents.push_back(image_of(copy).bytes());
  }
  return paths;
}

void leave_choice_open(const Inquiry& inquiry, Finding& finding, std::string_view wanted,
                       const std::vector<std::string>& copies) {
  constexpr size_t kMostNamed = 8;
  std::vector<std::string> shown;
  std::vector<std::string_view> folders;
  for (const std::string& copy : copies) {
    shown.push_back(inquiry.describe(copy));
    add_once(folders, directory_of(copy));
  }
  finding.evidence.push_back(format("{} would each do, but they differ.", list_of(shown, kMostNamed)));
  finding.objection = format("nothing shows which copy of {} was meant", base_name(wanted));
  finding.fixes.push_back(
      {folders.size() == 1
           ? format("make {} a symlink to the one that was meant", base_name(wanted))
           : "name the folder of the one that was meant with --search, to get the cure for that copy"});
  seek(inquiry, finding, wanted, "");
}

}  // namespace ldwhy
