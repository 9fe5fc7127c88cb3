#include "inventory/archives.hpp"

#include "formats/ar_archive.hpp"
#include "inventory/elf/embedded_code.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

void add_members(const FileTree& files, const std::string& path, std::string_view bytes, const Image& library,
                 const NameSet& symbols, std::vector<EmbeddedMember>& found) {
  const ArArchive archive(bytes);
  for (const ArchiveMember& member : archive.members()) {
    FileContent content{member.data, nullptr};
    if (archive.is_thin())
      content = *files.read(is_absolute(member.name) ? std::string(member.name)
                                                     : join_path(directory_of(path), member.name));
    if (!has_elf_magic(content.bytes)) continue;
    unless_damaged([&] {
      const ElfFile object(content.bytes);
      if (object.header().type != ET_REL || find_architecture(object.header()) != library.architecture)
        return;
      auto used = references_among(object, symbols);
      if (used.empty()) return;
      const EmbeddingSigns signs = find_embedding(object, library, symbols);
      if (signs.is_any())
        found.push_back({path, std::string(base_name(member.name)), std::move(used), signs});
    });
  }
}

}  // namespace

std::vector<EmbeddedMember> trace_references(const FileTree& files, const std::vector<std::string>& archives,
                                             const Binary& library, const NameSet& symbols) {
  const Image* image = if_image(library);
  if (!image) return {};
  std::vector<EmbeddedMember> found;
  NameSet unproven = symbols;
  uint64_t bytes_read = 0;
  for (size_t i = 0; i < archives.size() && !unproven.empty() && bytes_read < kMostArchiveBytes; ++i) {
    const auto content = files.read(archives[i]);
    if (!has_archive_magic(content->bytes)) continue;
    bytes_read += content->bytes.size();
    unless_damaged([&] { add_members(files, archives[i], content->bytes, *image, symbols, found); });
    for (const EmbeddedMember& member : found) {
      if (!member.signs.is_proof()) continue;
      for (const std::string_view symbol : member.symbols) unproven.erase(symbol);
    }
  }
  // Several builds of one archive may be around: each symbol goes to the archive that fits best.
  std::ranges::stable_sort(found, std::greater(),
                           [](const EmbeddedMember& member) { return member.signs.strength(); });
  std::unordered_map<std::string_view, std::string> archive_of;
  std::erase_if(found, [&](const EmbeddedMember& member) {
    bool kept = false;
    for (const std::string_view symbol : member.symbols)
      kept |= archive_of.emplace(symbol, member.archive).first->second == member.archive;
    return !kept;
  });
  return found;
}

}  // namespace ldwhy
