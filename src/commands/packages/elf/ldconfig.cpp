#include "commands/packages/elf/ldconfig.hpp"

#include "inventory/inventory.hpp"
#include "knowledge/library_names.hpp"
#include "loader/elf/elf_system.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

struct Entry {
  std::string name;
  std::string path;
  uint32_t flags = 0;
};

// The format that glibc has read since 2.2, without the extension that glibc-hwcaps folders need.
std::string write_cache(const std::vector<Entry>& entries, std::endian order) {
  constexpr size_t kHeaderSize = 48;
  constexpr size_t kEntrySize = 24;
  std::string table = "glibc-ld.so.cache1.1";
  std::string strings;
  const auto put = [&](size_t value) {
    for (unsigned i = 0; i < 4; ++i)
      table += static_cast<char>(value >> 8 * (order == std::endian::big ? 3 - i : i));
  };
  put(entries.size());
  table.resize(kHeaderSize);
  for (const Entry& entry : entries) {
    put(entry.flags);
    for (const std::string& text : {entry.name, entry.path}) {
      put(kHeaderSize + entries.size() * kEntrySize + strings.size());
      strings += text + '\0';
    }
    table.resize(table.size() + kEntrySize / 2);
  }
  return table + strings;
}

std::vector<Entry> present_entries(const LdCache& cache) {
  std::vector<Entry> entries;
  for (uint32_t i = 0; i < cache.size(); ++i) {
    const CacheEntry entry = cache.at(i);
    if (entry.capabilities == 0)
      entries.push_back({std::string(entry.name), std::string(entry.path), entry.flags});
  }
  return entries;
}

}  // namespace

void run_ldconfig(MemoryTree& files) {
  const TargetSystem system(files, {});
  Strings folders = Inventory(system, {}).configured_folders();
  append(folders, {"/lib", "/usr/lib"});

  const Runtime* runtime = nullptr;
  std::vector<Entry> entries;
  for (const std::string& folder : folders) {
    for (const DirectoryEntry& file : files.list(folder).or_empty()) {
      const std::string path = join_path(folder, file.name);
      if (!file.name.starts_with("lib") || !is_shared_library_name(file.name) || !files.is_own(path))
        continue;
      const Image* image = elf_of(system).images.open(path).or_empty();
      const Runtime* loader =
          image && image->dynamic ? elf_of(system).standard_runtime(*image, Libc::Glibc) : nullptr;
      if (!loader || loader->profile.is_musl() || has_slash(image->dynamic->soname)) continue;
      runtime = loader;
      const std::string name(image->dynamic->soname.empty() ? file.name : image->dynamic->soname);
      entries.push_back({name, join_path(folder, name), runtime->architecture.cache_flags.front()});
      if (!files.exists(entries.back().path)) files.add_symlink(entries.back().path, file.name);
    }
  }
  if (!runtime) return;

  append(entries, unless_damaged([&] { return present_entries(runtime->cache()); }));
  const auto rank = [&](const Entry& entry) { return std::ranges::find(folders, directory_of(entry.path)); };
  std::ranges::stable_sort(entries, [&](const Entry& left, const Entry& right) {
    const int order = compare_naturally(left.name, right.name);
    return order != 0 ? order > 0 : rank(left) < rank(right);
  });
  files.add_file(runtime->profile.cache_path, write_cache(entries, runtime->architecture.order));
}

}  // namespace ldwhy
