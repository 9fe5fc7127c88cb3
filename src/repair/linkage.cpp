#include "repair/linkage.hpp"

#include "support/format.hpp"
#include "support/text.hpp"

namespace ldwhy {
namespace {

using enum Edit::Kind;

std::string with_entry(const std::string& run_path, const Edit& edit) {
  std::vector<std::string> entries{edit.value};
  for (const std::string_view kept :
       run_path.empty() ? std::vector<std::string_view>() : split(run_path, ":")) {
    if (edit.replaced != kept) add_once(entries, kept);
  }
  return join(entries, ":");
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
      case AddNeeded: add_once(linkage.needed, edit.value); break;
      case RemoveNeeded: std::erase(linkage.needed, edit.value); break;
      case ReplaceNeeded: std::ranges::replace(linkage.needed, *edit.replaced, edit.value); break;
      case AddToRunPath: linkage.run_path = with_entry(linkage.run_path, edit); break;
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
      return format("put {} in the run path{}", edit.value,
                    edit.replaced ? " instead of " + shell_quoted(*edit.replaced) : "");
    case ClearExecutableStack: return "clear the executable-stack flag";
  }
  return "";
}

}  // namespace ldwhy
