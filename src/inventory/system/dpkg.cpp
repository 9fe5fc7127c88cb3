#include "inventory/system/descriptions.hpp"

// Source: Debian Policy, chapters 5 and 7.
namespace ldwhy {
namespace {

// By their names in lower case, with their continuation lines.
using ControlFields = std::map<std::string, std::string_view>;

ControlFields fields_of(std::string_view paragraph) {
  ControlFields fields;
  std::string_view* value = nullptr;
  for (const std::string_view line : tokens(without_byte_order_mark(paragraph), "\n")) {
    if (line.starts_with(' ') || line.starts_with('\t')) {
      if (value) *value = {value->begin(), line.end()};
    } else if (const size_t colon = line.find(':'); colon != std::string_view::npos) {
      value = &(fields[lowercase(line.substr(0, colon))] = line.substr(colon + 1));
    }
  }
  for (auto& [name, text] : fields) text = trim(text);
  return fields;
}

// Of `a (>= 1) | b:any`.
std::vector<Relation> relations_in(std::string_view text) {
  std::vector<Relation> relations;
  for (const std::string_view choice : tokens(text, "|,")) {
    const auto words = tokens(choice, " \t\r\n(:[");
    if (words.empty()) continue;
    const auto parts = split(choice, "()");
    const std::string_view bound = trim(parts.size() > 2 ? parts[1] : "");
    const size_t length = std::min(bound.find_first_not_of("<=>"), bound.size());
    const bool is_strict = starts_with_any(bound, {"<<", ">>"});
    relations.push_back({std::string(words[0]), std::string(bound.substr(0, is_strict ? 1 : length)),
                         std::string(trim(bound.substr(length)))});
  }
  return relations;
}

void add_dependencies(std::string_view text, std::vector<Dependency>& dependencies) {
  for (const std::string_view entry : tokens(text, ",")) {
    if (Dependency choices = relations_in(entry); !choices.empty())
      dependencies.push_back(std::move(choices));
  }
}

SystemPackage package_of(ControlFields& fields) {
  SystemPackage package;
  package.name = fields["package"];
  package.version = fields["version"];
  if (fields["architecture"] != "all") package.architecture = fields["architecture"];
  package.serves_other_architectures = fields["multi-arch"] == "foreign" || fields["multi-arch"] == "allowed";
  package.is_essential = fields["essential"] == "yes";
  for (const char* name : {"pre-depends", "depends"}) add_dependencies(fields[name], package.required);
  add_dependencies(fields["recommends"], package.recommended);
  for (const char* name : {"suggests", "enhances"}) add_dependencies(fields[name], package.suggested);
  package.provides = relations_in(fields["provides"]);
  for (const char* name : {"conflicts", "breaks"}) append(package.conflicts, relations_in(fields[name]));
  return package;
}

}  // namespace

SystemPackage package_in_control(std::string_view paragraph) {
  ControlFields fields = fields_of(paragraph);
  return package_of(fields);
}

std::vector<SystemPackage> packages_in_dpkg_status(std::string_view status) {
  std::vector<SystemPackage> packages;
  while (!status.empty()) {
    const std::string_view paragraph = status.substr(0, find_bytes(status, "\n\n"));
    status.remove_prefix(std::min(paragraph.size() + 2, status.size()));
    ControlFields fields = fields_of(paragraph);
    const std::string_view state = fields["status"];
    if (!fields["package"].empty() && !state.ends_with("config-files") && !state.ends_with("not-installed"))
      packages.push_back(package_of(fields));
  }
  return packages;
}

}  // namespace ldwhy
