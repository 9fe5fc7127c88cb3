#include "inventory/package_records.hpp"

#include "inventory/system/databases.hpp"
#include "knowledge/library_names.hpp"
#include "support/paths.hpp"

namespace ldwhy {

constexpr size_t kNowhere = std::string_view::npos;

std::vector<std::string_view> strings_in_conda_record(std::string_view json, std::string_view key) {
  std::vector<std::string_view> strings;
  size_t at = json.find('[', find_bytes(json, key));
  while ((at = json.find_first_of("\"]", at)) != kNowhere && json[at] == '"') {
    const size_t end = json.find('"', at + 1);
    if (end == kNowhere) break;
    strings.push_back(json.substr(at + 1, end - at - 1));
    at = end + 1;
  }
  return strings;
}

std::string_view conda_build_of(const Package& package) {
  // Its record is NAME-VERSION-BUILD.json.
  const std::string_view record = base_name(package.manifest);
  return record.substr(0, record.rfind('.')).substr(record.rfind('-') + 1);
}

Strings top_level_names(const FileTree& files, const Package& package) {
  const auto file = files.read(join_path(directory_of(package.manifest), "top_level.txt")).or_empty();
  const auto names = tokens(file.bytes);
  return names.empty() ? Strings{replace_all(package.name, "-", "_")} : Strings(names.begin(), names.end());
}

std::string_view json_string(std::string_view json, std::string_view key) {
  const size_t at = find_bytes(json, '"' + std::string(key) + "\":");
  const std::string_view rest = at == kNowhere ? "" : trim(json.substr(at + key.size() + 3));
  return rest.starts_with('"') ? rest.substr(1, rest.find('"', 1) - 1) : "";
}

std::vector<RecordedFile> files_of(const FileTree& files, const Package& package, bool only_libraries) {
  const auto record = files.read(package.manifest).or_empty();
  const std::string_view home = directory_of(package.manifest);
  const std::string_view top = package.is_egg() ? home : directory_of(home);
  std::vector<RecordedFile> listed;
  const auto add = [&](std::string_view path, std::string_view size = "") {
    if (only_libraries && !is_shared_library_name(base_name(path))) return;
    std::string name = replace_all(path, "\"\"", "\"");
    // Some installers on Windows write its own slashes, which JSON doubles.
    if (has(name, '\\') && !has_slash(name)) name = replace_all(name, "\\", "/");
    listed.push_back({is_absolute(name) ? name : without_dots(join_path(top, name)), parse_number(size)});
  };
  if (package.is_of_system() && package.manager != Package::Manager::Dpkg) {
    for (const SystemPackage& installed : installed_if_readable(files, package.manager, package.name)) {
      for (const std::string_view path :
           tokens(installed.manifest == package.manifest ? std::string_view(installed.file_list) : "", "\n"))
        add(path);
    }
    return listed;
  }
  if (package.is_conda()) {
    for (const std::string_view path : strings_in_conda_record(record.bytes, "\"files\":")) add(path);
    return listed;
  }
  for (const std::string_view line : tokens(without_byte_order_mark(record.bytes), "\r\n")) {
    // pip writes PATH,HASH,SIZE. Only the path can hold a comma, and is quoted then.
    const size_t last = line.rfind(',');
    if (!package.is_wheel() || package.is_egg() || last == kNowhere || last == 0) {
      add(line);
    } else {
      const std::string_view path = line.substr(0, line.rfind(',', last - 1));
      add(path.size() > 1 && path.starts_with('"') ? path.substr(1, path.size() - 2) : path,
          trim(line.substr(last + 1)));
    }
  }
  return listed;
}

}  // namespace ldwhy
