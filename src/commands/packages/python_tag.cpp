#include "commands/packages/python_tag.hpp"

#include "findings/facts/python.hpp"
#include "python/wheel_tags.hpp"
#include "support/format.hpp"
#include "support/paths.hpp"

namespace ldwhy {
namespace {

bool is_found(const InterpreterTag& tag, const Strings& builds) {
  // A wheel for any Python keeps its word as far as it can by holding a build for each of several.
  if (tag.is_for_any_python()) return builds.size() > 1 || !ModuleFile(builds[0]).is_for_one_interpreter();
  return std::ranges::any_of(builds, [&](const std::string& path) { return tag.finds(ModuleFile(path)); });
}

}  // namespace

void hold_to_python_tags(const OpenPackage& wheel, const TargetSystem& system, std::vector<Target>& targets) {
  if (has(wheel.platform_tags, "any")) return;
  for (Target& target : targets) {
    const std::string path = system.files.from_user_path(target.path);
    const ModuleFile file(path);
    const Binary* binary = system.open(path).or_empty();
    if (!file.is_tagged() || !binary || !has_init_function(*binary, imported_name(system.files, path)) ||
        has(target.findings, Cause::PythonMismatch, &Finding::cause))
      continue;
    const std::string stem = join_path(directory_of(path), file.module) + '.';
    Strings builds{path};
    std::ranges::copy_if(wheel.members, std::back_inserter(builds), [&](const std::string& member) {
      return member != path && member.starts_with(stem) && has_module_ending(member);
    });
    const auto broken = std::ranges::find_if(wheel.interpreter_tags, [&](const std::string& tag) {
      return !is_found(InterpreterTag(tag), builds);
    });
    if (broken == wheel.interpreter_tags.end()) continue;
    // With its source beside it, the import works and is only slower.
    const bool may_work = has(wheel.members, stem + "py") || InterpreterTag(*broken).is_for_any_python();
    target.findings.push_back({.severity = may_work ? Severity::Warning : Severity::Error,
                               .cause = Cause::PlatformTag,
                               .message = fact::belies_python_tag(path, file.tag, *broken),
                               .object = target.path,
                               .chain = {target.path},
                               .remedies = {remedy::match_python_tag(contains(*broken, "abi3"))},
                               .root = format("{} {}", *broken, file.tag)});
  }
}

}  // namespace ldwhy
