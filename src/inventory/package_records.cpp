#include "inventory/package_records.hpp"

#include <array>

#include "knowledge/library_names.hpp"
#include "support/paths.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

std::string leading_name(std::string_view requirement) {
  requirement = trim(requirement);
  const auto* end = std::ranges::find_if(
      requirement, [](char c) { return !is_identifier_char(c) && c != '-' && c != '.'; });
  return normalised_name({requirement.begin(), end});
}

std::vector<std::string> extras_in(std::string_view requirement) {
  const auto parts = split(requirement, "[]");
  std::vector<std::string> extras;
  for (const std::string_view extra : tokens(parts.size() > 2 ? parts[1] : "", ", "))
    extras.emplace_back(extra);
  return extras;
}

// The strings of one array in a conda record. Parsing the whole would cost tens of milliseconds for a large
// package, most of it for hashes, and neither names nor library paths need escapes.
std::vector<std::string_view> strings_of_array(std::string_view json, std::string_view key) {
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

}  // namespace

bool Requirement::applies(const PythonPlatform& platform, const std::string& extra) const {
  // The name of an extra may be written either way.
  return std::ranges::any_of(std::array{extra, normalised_name(extra)}, [&](const std::string& spelling) {
    const PythonNames names{{"extra", {PythonValue::Kind::Text, spelling}}};
    return evaluate_python(marker, platform, names).truth() != false;
  });
}

bool Requirement::applies_with_some_extra(const PythonPlatform& platform) const {
  return evaluate_python(marker, platform).truth() != false;
}

std::string normalised_name(std::string_view name) {
  const auto words = tokens(name, "-_.");
  return lowercase(join({words.begin(), words.end()}, "-"));
}

std::vector<Requirement> requirements_in_metadata(std::string_view metadata) {
  constexpr std::string_view kField = "requires-dist:";
  std::vector<Requirement> requirements;
  for (const std::string_view line : split(without_byte_order_mark(metadata), "\n")) {
    if (line.empty() || line == "\r") break;  // The description follows.
    if (lowercase(line.substr(0, kField.size())) != kField) continue;
    const size_t end = std::min(line.find(';'), line.size());
    const std::string_view wanted = line.substr(kField.size(), end - kField.size());
    requirements.push_back(
        {leading_name(wanted), extras_in(wanted), std::string(line.substr(std::min(end + 1, line.size())))});
  }
  return requirements;
}

std::vector<Requirement> requirements_of(const FileTree& files, const Package& package) {
  if (package.manager == Package::Manager::Pip)
    return requirements_in_metadata(files.read(join_path(directory_of(package.manifest), "METADATA"))->bytes);
  std::vector<Requirement> requirements;
  const auto record = files.read(package.manifest);
  for (const std::string_view entry : strings_of_array(record->bytes, "\"depends\":")) {
    // A virtual package, such as __glibc, stands for the machine.
    if (!entry.starts_with("__")) requirements.push_back({leading_name(entry)});
  }
  return requirements;
}

std::vector<RecordedFile> libraries_in_record(std::string_view record) {
  std::vector<RecordedFile> libraries;
  for (const std::string_view line : split(without_byte_order_mark(record), "\n")) {
    // PATH,HASH,SIZE. Only the path can hold a comma, and is quoted then.
    const size_t last = line.rfind(',');
    const size_t first = last == kNowhere || last == 0 ? kNowhere : line.rfind(',', last - 1);
    std::string_view path = line.substr(0, first);
    if (path.size() > 1 && path.starts_with('"')) path = path.substr(1, path.size() - 2);
    if (first != kNowhere && is_shared_library_name(base_name(path)))
      libraries.push_back({replace_all(path, "\"\"", "\""), parse_number(trim(line.substr(last + 1)))});
  }
  return libraries;
}

std::vector<RecordedFile> libraries_of(const FileTree& files, const Package& package) {
  const auto record = files.read(package.manifest);
  std::vector<RecordedFile> libraries;
  if (package.manager == Package::Manager::Pip) {
    libraries = libraries_in_record(record->bytes);
  } else {
    for (const std::string_view path : strings_of_array(record->bytes, "\"files\":")) {
      if (is_shared_library_name(base_name(path))) libraries.push_back({std::string(path)});
    }
  }
  const std::string_view top = directory_of(directory_of(package.manifest));
  for (RecordedFile& library : libraries) library.path = without_dots(join_path(top, library.path));
  return libraries;
}

}  // namespace ldwhy
