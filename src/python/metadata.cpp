#include "python/metadata.hpp"

#include "inventory/package_records.hpp"
#include "knowledge/package_contents.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

std::string leading_name(std::string_view requirement) {
  requirement = trim(requirement);
  const auto* end = std::ranges::find_if(
      requirement, [](char c) { return !is_identifier_char(c) && c != '-' && c != '.'; });
  return normalised_name({requirement.begin(), end});
}

Strings extras_in(std::string_view requirement) {
  const auto parts = split(requirement, "[]");
  const auto extras = tokens(parts.size() > 2 ? parts[1] : "", ", ");
  return {extras.begin(), extras.end()};
}

}  // namespace

WheelTags read_wheel_tags(std::string_view file_name, std::string_view wheel_file) {
  WheelTags tags;
  const auto add = [&](std::string_view pythons, std::string_view abis, std::string_view platforms) {
    for (const std::string_view python : tokens(pythons, ".")) {
      for (const std::string_view abi : tokens(abis, "."))
        add_once(tags.interpreters, format("{}-{}", python, abi));
    }
    const std::string_view last = split(pythons, ".").back();
    const std::string_view digits = last.substr(std::min(last.find_first_of(kDigits), last.size()));
    tags.python_version =
        digits.size() > 1 && parse_number(digits) ? format("{}.{}", digits[0], digits.substr(1)) : "";
    for (const std::string_view tag : tokens(platforms, ".")) add_once(tags.platforms, tag);
  };
  const auto fields = split(file_name.substr(0, file_name.rfind(".whl")), "-");
  const bool is_renamed = fields.size() < 5;
  // A browser calls a second download `...x86_64 (1).whl`.
  if (!is_renamed) add(fields[fields.size() - 3], fields[fields.size() - 2], split(fields.back(), " (")[0]);
  for (const std::string_view line : split(without_byte_order_mark(wheel_file), "\n")) {
    const auto words = tokens(line, ":- \t\r");
    if (is_renamed && words.size() == 4 && words[0] == "Tag") add(words[1], words[2], words[3]);
  }
  return tags;
}

bool Requirement::applies(const PythonPlatform& platform, const std::string& extra) const {
  // The name of an extra may be written either way.
  return std::ranges::any_of(std::array{extra, normalised_name(extra)}, [&](const std::string& spelling) {
    const PythonNames names{{"extra", {PythonValue::Kind::String, spelling}}};
    return evaluate_python(marker, platform, names).truth() != false;
  });
}

bool Requirement::applies_with_some_extra(const PythonPlatform& platform) const {
  return evaluate_python(marker, platform).truth() != false;
}

std::vector<Requirement> requirements_in_metadata(std::string_view metadata) {
  constexpr std::string_view kField = "requires-dist:";
  std::vector<Requirement> requirements;
  for (const std::string_view line : split(without_byte_order_mark(metadata), "\n")) {
    if (line.empty() || line == "\r") break;  // The description follows.
    if (lowercase(line.substr(0, kField.size())) != kField) continue;
    const size_t end = std::min(line.find(';'), line.size());
    const std::string_view wanted = line.substr(kField.size(), end - kField.size());
    requirements.push_back({leading_name(wanted), extras_in(wanted),
                            std::string(line.substr(std::min(end + 1, line.size()))),
                            std::string(trim(wanted.substr(0, wanted.find('@'))))});
  }
  return requirements;
}

std::vector<Requirement> requirements_of(const FileTree& files, const Package& package) {
  if (package.is_wheel())
    return requirements_in_metadata(
        files.read_if_present(join_path(directory_of(package.manifest), "METADATA")).bytes);
  std::vector<Requirement> requirements;
  const auto record = files.read_if_present(package.manifest);
  for (const std::string_view entry : strings_in_conda_record(record.bytes, "\"depends\":")) {
    // A virtual package, such as __glibc, stands for the machine.
    if (!entry.starts_with("__")) requirements.push_back({leading_name(entry)});
  }
  return requirements;
}

RequiredPackages follow_requirements(const FileTree& files, const Package& package,
                                     const PythonEnvironment& environment, const PythonPlatform& platform) {
  const std::vector<Package> installed = installed_packages(files, environment);
  RequiredPackages required;
  // Each package once for each of its extras that is asked for.
  using Install = std::pair<const Package*, std::string>;
  std::vector<Install> reached{{&package, ""}};
  const auto reach = [&](const Package& other, const Requirement& requirement) {
    if (other.manifest != package.manifest && !has(reached, Install(&other, ""))) {
      reached.emplace_back(&other, "");
      for (const RecordedFile& library : libraries_of(files, other))
        required.libraries.emplace_back(library.path, other.name);
    }
    for (const std::string& extra : requirement.extras) add_once(reached, Install(&other, extra));
  };
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const Requirement& requirement : requirements_of(files, *reached[i].first)) {
      const bool applies = requirement.applies(platform, reached[i].second);
      // That an extra of the package itself was wanted shows in what is installed.
      if (!applies && (i > 0 || !requirement.applies_with_some_extra(platform))) continue;
      bool is_installed = false;
      for (const Package& other : installed) {
        if (normalised_name(other.name) != requirement.name) continue;
        is_installed = true;
        reach(other, requirement);
      }
      if (i == 0 && applies && !is_installed) add_once(required.absent, requirement.name);
    }
  }
  return required;
}

}  // namespace ldwhy
