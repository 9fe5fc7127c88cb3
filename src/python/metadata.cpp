#include "python/metadata.hpp"

#include "inventory/package_records.hpp"
#include "knowledge/package_contents.hpp"
#include "python/versions.hpp"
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

// `wanted` stands before the semicolon, and `marker` after it.
Requirement read_requirement(std::string_view wanted, std::string_view marker) {
  wanted = trim(wanted.substr(0, wanted.find('@')));
  const auto clauses = tokens(wanted.substr(std::min(wanted.find_first_of("<>=!~"), wanted.size())), " \t()");
  return {leading_name(wanted), extras_in(wanted), std::string(marker), std::string(wanted),
          join({clauses.begin(), clauses.end()}, "")};
}

// Its sections are headed [EXTRA], [:MARKER] or [EXTRA:MARKER].
std::vector<Requirement> requirements_of_egg(std::string_view text) {
  std::vector<Requirement> requirements;
  std::string marker;
  for (const std::string_view line : tokens(text, "\r\n")) {
    if (!line.starts_with('[')) {
      requirements.push_back(read_requirement(line, marker));
      continue;
    }
    const auto parts = split(line.substr(1, line.rfind(']') - 1), ":");
    Strings conditions;
    if (!parts[0].empty()) conditions.push_back(format("extra == '{}'", parts[0]));
    if (parts.size() > 1) conditions.push_back(format("({})", parts[1]));
    marker = join(conditions, " and ");
  }
  return requirements;
}

}  // namespace

WheelTags read_wheel_tags(std::string_view file_name, std::string_view wheel_file) {
  // Far more than any wheel has. Dotted tags multiply, and each is compared with all before it.
  constexpr size_t kMostTags = 256;
  WheelTags tags;
  const auto add = [&](std::string_view pythons, std::string_view abis, std::string_view platforms) {
    const auto each_python = tokens(pythons, ".");
    const auto each_abi = tokens(abis, ".");
    for (size_t i = 0; i < std::min(each_python.size() * each_abi.size(), kMostTags); ++i) {
      if (tags.interpreters.size() == kMostTags) break;
      add_once(tags.interpreters,
               format("{}-{}", each_python[i / each_abi.size()], each_abi[i % each_abi.size()]));
    }
    const std::string_view last = split(pythons, ".").back();
    const std::string_view digits = last.substr(std::min(last.find_first_of(kDigits), last.size()));
    tags.python_version =
        digits.size() > 1 && parse_number(digits) ? format("{}.{}", digits[0], digits.substr(1)) : "";
    for (const std::string_view tag : tokens(platforms, ".")) {
      if (tags.platforms.size() < kMostTags) add_once(tags.platforms, tag);
    }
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

bool Requirement::surely_applies(const PythonPlatform& platform) const {
  return trim(marker).empty() ||
         evaluate_python(marker, platform, {{"extra", {PythonValue::Kind::String, ""}}}).truth() == true;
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
    requirements.push_back(read_requirement(line.substr(kField.size(), end - kField.size()),
                                            line.substr(std::min(end + 1, line.size()))));
  }
  return requirements;
}

std::vector<Requirement> requirements_of(const FileTree& files, const Package& package) {
  if (package.is_egg())
    return requirements_of_egg(
        files.read(join_path(directory_of(package.manifest), "requires.txt")).or_empty().bytes);
  if (package.is_wheel())
    return requirements_in_metadata(
        files.read_if_present(join_path(directory_of(package.manifest), "METADATA")).bytes);
  std::vector<Requirement> requirements;
  const auto record = files.read_if_present(package.manifest);
  for (const std::string_view entry : strings_in_conda_record(record.bytes, "\"depends\":")) {
    // A virtual package, such as __glibc, stands for the machine.
    if (entry.starts_with("__")) continue;
    const auto words = tokens(entry);  // NAME [VERSION [BUILD]]
    requirements.push_back({.name = leading_name(entry),
                            .specifier = words.size() > 1 && words[1] != "*" ? std::string(words[1]) : "",
                            .conda_name = words.empty() ? "" : name_in(words[0])});
  }
  return requirements;
}

}  // namespace ldwhy
