#include "inventory/archives.hpp"

#include "formats/ar_archive.hpp"
#include "formats/elf/sections.hpp"
#include "inventory/export_index.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

// Calls use(object) if the member is an object file for the same machine as `user`.
template <class Use>
void with_object(const FileTree& files, const std::string& path, const ArchiveMember& member, bool thin,
                 const Image& user, const Use& use) {
  FileContent content{member.data, nullptr};
  if (thin)
    content = *files.read(is_absolute(member.name) ? std::string(member.name)
                                                   : join_path(directory_of(path), member.name));
  if (!has_elf_magic(content.bytes)) return;
  unless_damaged([&] {
    const ElfFile object(content.bytes);
    if (object.header().type == ET_REL && find_architecture(object.header()) == user.architecture)
      use(object);
  });
}

void add_members(const FileTree& files, const std::string& path, std::string_view bytes, const Image& library,
                 const NameSet& symbols, std::vector<EmbeddedMember>& found) {
  const ArArchive archive(bytes);
  for (const ArchiveMember& member : archive.members()) {
    with_object(files, path, member, archive.is_thin(), library, [&](const ElfFile& object) {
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
                                             const Image& library, const NameSet& symbols) {
  std::vector<EmbeddedMember> found;
  NameSet unproven = symbols;
  uint64_t bytes_read = 0;
  for (size_t i = 0; i < archives.size() && !unproven.empty() && bytes_read < kMostArchiveBytes; ++i) {
    const auto content = files.read(archives[i]);
    if (!has_archive_magic(content->bytes)) continue;
    bytes_read += content->bytes.size();
    unless_damaged([&] { add_members(files, archives[i], content->bytes, library, symbols, found); });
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

std::vector<std::string_view> statically_defined(const FileTree& files, const std::string& path,
                                                 const Image& user, const NameSet& symbols) {
  std::vector<std::string_view> defined;
  const auto add_definitions = [&](const ElfFile& object) {
    const SymbolTable table = ElfSections(object).symbol_table();
    for (uint32_t i = 1; i < table.capacity(); ++i) {
      const Symbol symbol = table.at(i);
      if (!symbol.is_defined() || symbol.binding == STB_LOCAL) continue;
      const std::string_view name = table.name(symbol);
      const bool is_inline_copy = symbol.binding != STB_GLOBAL && !name.starts_with("_ZT");
      if (const auto open = symbols.find(name); open != symbols.end() && !is_inline_copy)
        add_once(defined, *open);
    }
  };
  const auto content = files.read(path);
  if (!has_archive_magic(content->bytes)) {
    with_object(files, path, {.name = path, .data = content->bytes}, false, user, add_definitions);
    return defined;
  }
  unless_damaged([&] {
    const ArArchive archive(content->bytes);
    std::unordered_set<uint64_t> visited;
    for (const ArchiveSymbol& entry : archive.index()) {
      if (symbols.contains(entry.name) && visited.insert(entry.member_offset).second) {
        with_object(files, path, archive.member_at(entry.member_offset), archive.is_thin(), user,
                    add_definitions);
      }
    }
  });
  return defined;
}

}  // namespace ldwhy
