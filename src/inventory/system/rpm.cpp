#include "inventory/system/descriptions.hpp"
#include "support/errors.hpp"
#include "support/format.hpp"

namespace ldwhy {
namespace {

using enum RpmTag;

std::vector<Relation> relations_in(const RpmHeader& header, RpmTag name_tag, RpmTag flags_tag,
                                   RpmTag version_tag) {
  constexpr uint32_t kLess = 2;
  constexpr uint32_t kGreater = 4;
  constexpr uint32_t kEqual = 8;
  const auto flags = header.numbers(flags_tag);
  const auto versions = header.texts(version_tag);
  std::vector<Relation> relations;
  for (const std::string_view name : header.texts(name_tag)) {
    const size_t i = relations.size();
    Relation& relation = relations.emplace_back(Relation{std::string(name)});
    if (i >= flags.size() || i >= versions.size() || versions[i].empty()) continue;
    if (flags[i] & kLess) relation.comparison += '<';
    if (flags[i] & kGreater) relation.comparison += '>';
    if (flags[i] & kEqual) relation.comparison += '=';
    relation.version = versions[i];
  }
  return relations;
}

// A boolean one, such as `(a >= 1 or b)`, is read by its names. What holds only under a condition goes to
// `conditional`.
void add_boolean(std::string_view text, std::vector<Dependency>& always,
                 std::vector<Dependency>& conditional) {
  auto& dependencies = contains(text, " if ") || contains(text, " unless ") ? conditional : always;
  std::string_view before = "and";
  for (std::string_view word : tokens(text)) {
    word.remove_prefix(std::min(word.find_first_not_of('('), word.size()));
    for (auto extra = std::ranges::count(word, ')') - std::ranges::count(word, '('); extra > 0; --extra)
      word.remove_suffix(1);
    if (word.empty()) continue;
    if (before == "and" || dependencies.empty()) dependencies.emplace_back();
    if (before == "and" || before == "or" || before == "else" || dependencies.back().empty())
      dependencies.back().push_back({std::string(word)});
    before = word;
  }
}

void add_dependencies(const std::vector<Relation>& relations, std::vector<Dependency>& always,
                      std::vector<Dependency>& conditional) {
  for (const Relation& relation : relations) {
    // These ask for features of rpm and of the loader.
    if (starts_with_any(relation.name, {"rpmlib(", "rtld("})) continue;
    if (relation.name.starts_with('(')) {
      add_boolean(relation.name, always, conditional);
    } else {
      always.push_back({relation});
    }
  }
}

std::string file_list_in(const RpmHeader& header) {
  constexpr uint32_t kGhost = 64;  // It need not exist.
  constexpr size_t kLongestPath = 4096;
  const auto folders = header.texts(FolderNames);
  const auto indexes = header.numbers(FolderIndexes);
  const auto flags = header.numbers(FileFlags);
  const auto names = header.texts(BaseNames);
  std::string list;
  for (size_t i = 0; i < names.size(); ++i) {
    if (i >= indexes.size() || indexes[i] >= folders.size() || folders[indexes[i]].size() > kLongestPath)
      throw FormatError("a file of the rpm header", "has no folder");
    if (i >= flags.size() || !(flags[i] & kGhost)) list.append(folders[indexes[i]]).append(names[i]) += '\n';
  }
  return list;
}

}  // namespace

SystemPackage package_in_rpm_header(const RpmHeader& header) {
  SystemPackage package;
  package.manager = Package::Manager::Rpm;
  package.name = header.text(Name);
  package.version = format("{}-{}", header.text(Version), header.text(Release));
  if (const auto epoch = header.numbers(Epoch); !epoch.empty() && epoch[0] != 0)
    package.version.insert(0, format("{}:", epoch[0]));
  // It installs nothing under its name, and what it requires is for building.
  if (header.has(SourcePackage)) {
    package.name += ".src";
    return package;
  }
  if (header.text(Architecture) != "noarch") package.architecture = header.text(Architecture);
  // Where the machine matters, the name of the capability says so.
  package.serves_other_architectures = true;
  add_dependencies(relations_in(header, RequireName, RequireFlags, RequireVersion), package.required,
                   package.recommended);
  add_dependencies(relations_in(header, RecommendName, RecommendFlags, RecommendVersion), package.recommended,
                   package.suggested);
  add_dependencies(relations_in(header, SuggestName, SuggestFlags, SuggestVersion), package.suggested,
                   package.suggested);
  package.provides = relations_in(header, ProvideName, ProvideFlags, ProvideVersion);
  package.conflicts = relations_in(header, ConflictName, ConflictFlags, ConflictVersion);
  append(package.conflicts, relations_in(header, ObsoleteName, ObsoleteFlags, ObsoleteVersion));
  package.file_list = file_list_in(header);
  return package;
}

}  // namespace ldwhy
