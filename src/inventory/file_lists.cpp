#include "inventory/file_lists.hpp"

#include "formats/binary.hpp"

namespace ldwhy {
namespace {

constexpr size_t kSearchesForAnIndex = 64;

// In the records of all installers, one of these stands before and after a file's name.
bool ends_name(char c) { return c == '/' || c == '\n' || c == '\r' || c == '"' || c == ','; }

void list_names(std::string_view text, const Shortlist::AddKey& add) {
  text = without_byte_order_mark(text);
  for (size_t start = 0, end = 0; end <= text.size(); ++end) {
    if (end < text.size() && !ends_name(text[end])) continue;
    if (end > start && (end == text.size() || text[end] != '/'))
      add(gnu_hash(text.substr(start, end - start)));
    start = end + 1;
  }
}

std::vector<FileList> read_lists(const FileTree& files, const std::vector<Package>& packages) {
  std::vector<FileList> lists;
  lists.reserve(packages.size());
  for (const Package& package : packages) lists.push_back({package, files.read(package.manifest).or_empty()});
  return lists;
}

}  // namespace

FileLists::FileLists(std::vector<FileList> lists)
    : all(std::move(lists)),
      shortlist_(all.size(), kSearchesForAnIndex, [this](uint32_t position, const Shortlist::AddKey& add) {
        list_names(all[position].content.bytes, add);
      }) {}

FileLists::FileLists(const FileTree& files, const std::vector<Package>& packages)
    : FileLists(read_lists(files, packages)) {}

std::vector<const FileList*> FileLists::that_may_list(std::string_view name) const {
  std::vector<const FileList*> found;
  if (std::ranges::any_of(name, ends_name)) {
    for (const FileList& list : all) found.push_back(&list);
    return found;
  }
  for (const uint32_t position : shortlist_.holders_of_any(std::array{gnu_hash(name)}))
    found.push_back(&all[position]);
  return found;
}

}  // namespace ldwhy
