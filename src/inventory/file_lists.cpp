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
  for (const Package& package : packages) {
    std::string_view& text =
        lists.emplace_back(FileList{package, files.read(package.manifest).or_empty()}).content.bytes;
    // Most of conda's record lists the files again, with their hashes.
    if (package.is_conda())
      text = text.substr(0, find_bytes(text, "\"paths_data\":", find_bytes(text, "\"files\":")));
  }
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
  if (std::ranges::any_of(name, ends_name) || !shortlist_.has_index_for(1)) {
    for (const FileList& list : all) found.push_back(&list);
  } else {
    for (const uint32_t position : shortlist_.holders_of(gnu_hash(name))) found.push_back(&all[position]);
  }
  return found;
}

}  // namespace ldwhy
