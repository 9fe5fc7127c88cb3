#include "inventory/inventory.hpp"

#include "formats/pe/file.hpp"
#include "inventory/package_records.hpp"
#include "linker/input_files.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

Strings read_ld_so_conf(const FileTree& files) {
  Strings folders;
  Strings configurations{"/etc/ld.so.conf"};
  for (size_t i = 0; i < configurations.size(); ++i) {
    const auto file = files.read(configurations[i]).or_empty();
    for (const std::string_view raw : split(file.bytes, "\n")) {
      const std::string_view line = trim(raw.substr(0, raw.find('#')));
      if (is_absolute(line)) add_once(folders, without_trailing_slashes(line));
      if (!line.starts_with("include")) continue;
      for (const std::string_view pattern : tokens(line.substr(7))) {
        const std::string whole = seen_from(directory_of(configurations[i]), pattern);
        const std::string folder = files.real_folder_of(whole);
        for (const DirectoryEntry& entry : files.list(folder).or_empty()) {
          if (matches_glob(base_name(whole), entry.name))
            add_once(configurations, join_path(folder, entry.name));
        }
      }
    }
  }
  return folders;
}

}  // namespace

Inventory::Inventory(const TargetSystem& target_system, Strings extra_trees)
    : system(target_system),
      search_trees(std::move(extra_trees)),
      owners(target_system.files),
      link_inputs_(std::make_unique<linking::InputFiles>(target_system)) {}

Inventory::~Inventory() = default;

const Binary* Inventory::open(const std::string& path) const {
  const auto file = link_inputs_->open(path);
  if (!file) return nullptr;
  const Binary& binary = (*file)->binary();
  return has_dos_magic(binary.bytes()) ? system.open(path).or_empty() : &binary;
}

const FolderIndex* Inventory::index(const std::string& folder, size_t depth) const {
  return index_by_path_.get(format("{}:{}", depth, folder), [&]() -> const FolderIndex* {
    if (!system.files.is_directory(folder)) return nullptr;
    const std::string real = system.files.canonical(folder);
    const auto build = [&] { return std::make_unique<FolderIndex>(system.files, Strings{real}, depth); };
    return index_by_identity_.get(format("{}:{}", depth, real), build).get();
  });
}

void Inventory::set_package_folders(Strings folders) {
  package_folders_ = std::move(folders);
  package_indexes_.emplace();
}

const FolderIndex& Inventory::index_of_package(
    const std::string& key, const std::function<bool(const std::string&)>& is_wanted) const {
  return *package_indexes_->get(key, [&] {
    Strings folders;
    for (const std::string& folder : package_folders_) {
      if (is_wanted(folder)) folders.push_back(system.files.canonical(folder));
    }
    return std::make_unique<FolderIndex>(system.files, without_repeats(std::move(folders)), 0);
  });
}

Strings Inventory::recorded_libraries(const Package& package, std::string_view name) const {
  const auto& by_name = recorded_libraries_.get(format("{}?{}", package.name, package.manifest), [&] {
    std::map<std::string, Strings> paths;
    for (const RecordedFile& file : libraries_of(system.files, package))
      paths[lowercase(base_name(file.path))].push_back(file.path);
    return paths;
  });
  const auto found = by_name.find(lowercase(name));
  return found == by_name.end() ? Strings() : found->second;
}

const ExportIndex& Inventory::exports_of(const Binary& binary, bool with_internal) const {
  return (with_internal ? exports_with_internal_ : exports_).get(&binary, [&] {
    return ExportIndex(binary, with_internal);
  });
}

const Strings& Inventory::configured_folders() const {
  return configured_folders_.get([&] { return read_ld_so_conf(system.files); });
}

}  // namespace ldwhy
