#include "diagnose/elf/trial/alteration.hpp"

#include "findings/facts/advice.hpp"

namespace ldwhy {
namespace {

using enum Edit::Kind;

void add_entry(Linkage& linkage, const Edit& edit) {
  Strings entries;
  if (linkage.run_path.empty()) {
    linkage.is_inherited = edit.is_inherited;
  } else {
    for (const std::string_view entry : split(linkage.run_path, ":"))
      add_once(entries, edit.replaced == entry ? std::string_view(edit.value) : entry);
  }
  if (edit.goes_first) {
    std::erase(entries, edit.value);
    entries.insert(entries.begin(), edit.value);
  }
  add_once(entries, edit.value);
  linkage.run_path = join(entries, ":");
}

void add_dependency(Linkage& linkage, const Edit& edit) {
  Strings& needed = linkage.needed;
  if (!has(needed, edit.value)) needed.insert(edit.goes_first ? needed.begin() : needed.end(), edit.value);
}

template <class Map>
void overwrite(Map& map, const Map& later) {
  for (const auto& [key, value] : later) map.insert_or_assign(key, value);
}

}  // namespace

Linkage linkage_of(const Image& image) {
  const DynamicInfo& dynamic = *image.dynamic;
  Linkage linkage{{},
                  std::string(dynamic.run_path()),
                  dynamic.rpath && !dynamic.rpath->empty(),
                  image.wants_executable_stack()};
  for (const ElfDependency& dependency : dynamic.dependencies) {
    if (dependency.kind == ElfDependency::Kind::Needed) linkage.needed.emplace_back(dependency.name);
  }
  return linkage;
}

Linkage edited(Linkage linkage, const std::vector<Edit>& edits) {
  for (const Edit& edit : edits) {
    switch (edit.kind) {
      case AddNeeded: add_dependency(linkage, edit); break;
      case RemoveNeeded: std::erase(linkage.needed, edit.value); break;
      case ReplaceNeeded: std::ranges::replace(linkage.needed, *edit.replaced, edit.value); break;
      case AddToRunPath: add_entry(linkage, edit); break;
      case ClearExecutableStack: linkage.executable_stack = false; break;
    }
  }
  return linkage;
}

Fact describe(const Edit& edit) {
  return fact::edit(static_cast<Number>(edit.kind), edit.value, edit.replaced.has_value(),
                    edit.replaced.value_or(""), edit.goes_first);
}

Alteration Alteration::followed_by(const Alteration& later) const {
  Alteration both = *this;
  append(both.edits, later.edits);
  overwrite(both.contents, later.contents);
  overwrite(both.symlinks, later.symlinks);
  overwrite(both.variables, later.variables);
  overwrite(both.substitutes, later.substitutes);
  if (later.reordering) both.reordering = later.reordering;
  return both;
}

Scenario Alteration::applied_to(Scenario scenario) const {
  overwrite(scenario.substitutes, substitutes);
  if (reordering) {
    const auto opening_of = [&](size_t stage) {
      return scenario.openings.begin() + static_cast<ptrdiff_t>(stage - 1);
    };
    std::rotate(opening_of(reordering->second), opening_of(reordering->first),
                opening_of(reordering->first) + 1);
  }
  return scenario;
}

AlteredSystem::AlteredSystem(const TargetSystem& base, const Alteration& change, bool for_another_user)
    : base_(base), files_(&base.files) {
  if (change.edits.empty() && change.contents.empty() && change.symlinks.empty() &&
      change.variables.empty() && !for_another_user)
    return;
  std::map<std::string, std::vector<Edit>> edits;
  for (const Edit& edit : change.edits) edits[base.files.canonical(edit.file)].push_back(edit);
  // An edited file is a new one, which its hard links no longer lead to.
  for (const auto& [path, unused] : edits) replace_file(path, {base.open_named(path).bytes(), nullptr});
  for (const auto& [path, content] : change.contents) replace_file(path, content);
  for (const auto& [path, target] : change.symlinks) files_.add_symlink(path, target);

  MachineSettings settings = base.settings;
  for (const auto& [name, value] : change.variables) settings.variables.set(name, value);
  settings.is_elsewhere = settings.is_elsewhere || for_another_user;
  own_ = std::make_unique<TargetSystem>(files_, std::move(settings));
  for (const auto& [path, of_file] : edits) relink(path, of_file);
}

void AlteredSystem::replace_file(const std::string& path, FileContent content) {
  const FileStatus status = base_.files.status(path).or_empty();
  files_.add_file(path, std::move(content),
                  {status.mode, status.owner, status.group, base_.files.has_capabilities(path)});
}

// Amends the parsed file, which spares a copy of its bytes and a run of patchelf. The casts are sound: the
// image belongs to this system alone, and no process has seen it yet.
void AlteredSystem::relink(const std::string& path, const std::vector<Edit>& edits) {
  const Image& image = elf_of(*own_).images.open_named(path);
  const Linkage before = linkage_of(image);
  const Linkage after = edited(before, edits);
  auto& dynamic = const_cast<DynamicInfo&>(*image.dynamic);

  std::erase_if(dynamic.dependencies,
                [](const ElfDependency& one) { return one.kind == ElfDependency::Kind::Needed; });
  for (const std::string& name : after.needed) dynamic.dependencies.push_back({names_.emplace_back(name)});
  if (after.run_path != before.run_path) {
    dynamic.rpath = dynamic.runpath = std::nullopt;
    (after.is_inherited ? dynamic.rpath : dynamic.runpath) = names_.emplace_back(after.run_path);
  }
  for (const Edit& edit : edits) {
    if (edit.kind != ReplaceNeeded) continue;
    for (const Version& version : dynamic.versions.needed()) {
      if (version.file == edit.replaced) const_cast<Version&>(version).file = names_.emplace_back(edit.value);
    }
  }
}

}  // namespace ldwhy
