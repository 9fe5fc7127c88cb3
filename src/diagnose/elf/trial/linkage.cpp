#include "diagnose/elf/trial/linkage.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using enum Edit::Kind;

void add_entry(Linkage& linkage, const Edit& edit) {
  std::vector<std::string> entries;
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
  std::vector<std::string>& needed = linkage.needed;
  if (!has(needed, edit.value)) needed.insert(edit.goes_first ? needed.begin() : needed.end(), edit.value);
}

}  // namespace

Linkage linkage_of(const Image& image) {
  const DynamicInfo& dynamic = *image.dynamic;
  Linkage linkage{{},
                  std::string(dynamic.run_path()),
                  dynamic.rpath && !dynamic.rpath->empty(),
                  image.wants_executable_stack()};
  for (const Dependency& dependency : dynamic.dependencies) {
    if (dependency.kind == Dependency::Kind::Needed) linkage.needed.emplace_back(dependency.name);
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

std::string describe(const Edit& edit) {
  switch (edit.kind) {
    case AddNeeded: return format("add the dependency {}", edit.value);
    case RemoveNeeded: return format("drop the dependency {}", edit.value);
    case ReplaceNeeded: return format("depend on {} instead of {}", edit.value, *edit.replaced);
    case AddToRunPath:
      if (edit.replaced)
        return format("put {} in the run path instead of {}", edit.value, shell_quoted(*edit.replaced));
      return format("put {} {} in the run path", edit.value, edit.goes_first ? "first" : "last");
    case ClearExecutableStack: return "clear the executable-stack flag";
  }
  return "";
}

}  // namespace ldwhy
