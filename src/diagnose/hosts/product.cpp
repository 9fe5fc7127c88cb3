#include "diagnose/hosts/product.hpp"

#include "formats/signatures.hpp"
#include "inventory/package_records.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

Product product_with(const HostKnowledge& knowledge, const Strings& paths) {
  Product product;
  Strings code;
  for (const std::string& path : paths) {
    if (starts_with_any(path, {"/usr/share/doc/", "/usr/share/man/", "/usr/share/locale/", "/usr/include/"}))
      continue;
    const bool is_code = knowledge.system.files.link_target(path)
                             ? is_shared_library_name(base_name(path))
                             : static_cast<bool>(knowledge.system.open_if(path, has_elf_magic));
    (is_code ? code : product.other_files).push_back(path);
  }
  product.members = knowledge.open_all(code);
  return product;
}

std::string letters_of(std::string_view name) {
  std::string letters = lowercase(name.substr(name.starts_with("lib") ? 3 : 0));
  letters.resize(std::min(letters.find(".so"), letters.size()));
  std::erase_if(letters, [](char c) { return !is_lower(c); });
  return letters;
}

}  // namespace

const Product* product_of(const Subject& subject) {
  const HostKnowledge& knowledge = subject.knowledge;
  for (const Strings& examined : knowledge.settings.system_package_files) {
    if (std::ranges::binary_search(examined, subject.path))
      return &knowledge.products.get(
          std::to_string(&examined - knowledge.settings.system_package_files.data()) + '/',
          [&] { return product_with(knowledge, examined); });
  }
  const Owner owner = knowledge.inventory.owners.of(subject.path, true);
  if (!owner || !owner->is_of_system()) return nullptr;
  return &knowledge.products.get(owner->name, [&] {
    Strings paths;
    for (RecordedFile& file : files_of(subject.files(), *owner)) paths.push_back(std::move(file.path));
    return product_with(knowledge, paths);
  });
}

bool lies_apart(const Subject& subject) {
  const std::string folder = subject.files().real_folder_of(subject.path);
  return !is_common_ground(folder, subject.knowledge.system) && folder != "/usr/games" &&
         !has(subject.knowledge.inventory.configured_folders(), folder) &&
         !matches_any_glob("/lib /lib64 /lib/*-linux-gnu /bin /sbin", folder);
}

bool is_for_embedded_language(const Subject& subject) {
  if (subject.python)
    return !is_site_folder(subject.place().import_root) && !contains(subject.path, "/lib-dynload/");
  return subject.plan.host && is_of_language(subject.plan.host->mark);
}

bool are_namesakes(std::string_view one, std::string_view other) {
  constexpr size_t kShortestName = 3;
  const std::string left = letters_of(base_name(one));
  const std::string right = letters_of(base_name(other));
  return std::min(left.size(), right.size()) >= kShortestName &&
         (left.starts_with(right) || right.starts_with(left));
}

bool is_named_for_folder(const Subject& subject, std::string_view name) {
  return std::ranges::any_of(private_folders_above(subject.files(), subject.path),
                             [&](const std::string& folder) { return are_namesakes(name, folder); });
}

Surroundings surroundings_of(const Subject& subject, const Lack& lack) {
  return {subject.knowledge.inventory, lack.process, {std::string(directory_of(subject.path))}};
}

}  // namespace ldwhy
